package io.lanceidx.spark.task;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import scala.reflect.ClassTag$;

/**
 * A task's input or result, on its way. Spark sends those with {@code spark.serializer}, and Kryo
 * can't copy records or immutable lists on every Spark version. So they travel in Java's own form.
 */
public final class Parcel<T> implements WriterCommitMessage {
  private static final long serialVersionUID = 1L;

  private final byte[] bytes;

  public Parcel(T content) {
    ByteBuffer packed = serializer().serialize(content, ClassTag$.MODULE$.Object());
    this.bytes = new byte[packed.remaining()];
    packed.get(bytes);
  }

  /** The contents of the messages that a write's tasks sent. A task that failed has sent none. */
  public static <T> List<T> openAll(WriterCommitMessage[] messages, Class<T> type) {
    return Arrays.stream(messages)
        .filter(Objects::nonNull)
        .map(message -> type.cast(((Parcel<?>) message).open()))
        .toList();
  }

  public T open() {
    return serializer()
        .deserialize(
            ByteBuffer.wrap(bytes),
            Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), Parcel.class.getClassLoader()),
            ClassTag$.MODULE$.apply(Object.class));
  }

  private static SerializerInstance serializer() {
    return SparkEnv.get().closureSerializer().newInstance();
  }
}
