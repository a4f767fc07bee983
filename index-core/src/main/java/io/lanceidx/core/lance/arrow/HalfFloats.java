package io.lanceidx.core.lance.arrow;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.Types;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Reads float16 with Spark 3.5's Arrow 12, which has no vector for it. There a reader is given
 * vectors of marked 16-bit integers instead, which have the same layout.
 */
public final class HalfFloats {
  private static final String MARK = "lance:idx-float16";
  private static final ArrowType HALF = new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
  private static final boolean ARROW_HAS_THEM =
      Arrays.stream(Types.MinorType.values()).anyMatch(type -> type.name().equals("FLOAT2"));

  private HalfFloats() {}

  /** Whether this Arrow can hand the field to Lance. */
  public static boolean canWrite(Field field) {
    return ARROW_HAS_THEM
        || (!field.getType().equals(HALF)
            && field.getChildren().stream().allMatch(HalfFloats::canWrite));
  }

  /** The field's type as Lance declared it. */
  public static ArrowType typeOf(Field field) {
    return field.getMetadata().containsKey(MARK) ? HALF : field.getType();
  }

  /** Prepares a reader that has not been used yet, and returns it. Closes it on failure. */
  public static ArrowReader enable(ArrowReader reader) throws IOException {
    if (ARROW_HAS_THEM) {
      return reader;
    }
    // Lance makes the reader, and Arrow has no public way to change the schema that it will use.
    try {
      Method readSchema = ArrowReader.class.getDeclaredMethod("readSchema");
      readSchema.setAccessible(true);
      ArrowReader model = new SchemaOnly((Schema) readSchema.invoke(reader));
      model.getVectorSchemaRoot();
      for (String name : List.of("root", "loader", "dictionaries", "initialized")) {
        var state = ArrowReader.class.getDeclaredField(name);
        state.setAccessible(true);
        state.set(reader, state.get(model));
      }
      return reader;
    } catch (ReflectiveOperationException | RuntimeException error) {
      reader.close();
      Throwable cause = error.getCause() == null ? error : error.getCause();
      throw new IOException(cause.getMessage(), error);
    }
  }

  private static Field asIntegers(Field field) {
    ArrowType type = field.getType();
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    if (type.equals(HALF)) {
      type = new ArrowType.Int(16, true);
      metadata.put(MARK, "");
    }
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), type, field.getDictionary(), metadata),
        field.getChildren().stream().map(HalfFloats::asIntegers).toList());
  }

  /** Sets up the vectors for a schema, and reads nothing. */
  private static final class SchemaOnly extends ArrowReader {
    private final Schema declared;

    SchemaOnly(Schema declared) {
      super(LanceRuntime.allocator());
      this.declared = declared;
    }

    @Override
    protected Schema readSchema() {
      return new Schema(
          declared.getFields().stream().map(HalfFloats::asIntegers).toList(),
          declared.getCustomMetadata());
    }

    @Override
    public boolean loadNextBatch() {
      return false;
    }

    @Override
    public long bytesRead() {
      return 0;
    }

    @Override
    protected void closeReadSource() {}
  }
}
