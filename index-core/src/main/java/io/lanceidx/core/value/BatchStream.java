package io.lanceidx.core.value;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A stream of batches. Whoever opens it closes it. */
public interface BatchStream extends AutoCloseable {
  /** The next batch, or empty at the end. */
  Optional<Batch> next();

  @Override
  default void close() {}

  default void forEach(Consumer<Batch> visitor) {
    for (Optional<Batch> batch = next(); batch.isPresent(); batch = next()) {
      visitor.accept(batch.get());
    }
  }

  /** The batches that pass the test. Closing the returned stream closes this one. */
  default BatchStream filter(Predicate<Batch> test) {
    BatchStream all = this;
    return new BatchStream() {
      @Override
      public Optional<Batch> next() {
        Optional<Batch> batch = all.next();
        while (batch.isPresent() && !test.test(batch.get())) {
          batch = all.next();
        }
        return batch;
      }

      @Override
      public void close() {
        all.close();
      }
    };
  }

  /** Closing the returned stream closes this one. */
  default BatchStream map(UnaryOperator<Batch> change) {
    BatchStream all = this;
    return new BatchStream() {
      @Override
      public Optional<Batch> next() {
        return all.next().map(change);
      }

      @Override
      public void close() {
        all.close();
      }
    };
  }

  static BatchStream of(Batch batch) {
    Deque<Batch> left = new ArrayDeque<>(List.of(batch));
    return () -> Optional.ofNullable(left.poll());
  }

  /**
   * The batches of each part in turn. A part is opened when it is reached, and closed when done.
   */
  static BatchStream concat(Iterator<BatchStream> parts) {
    return new BatchStream() {
      private @Nullable BatchStream part;

      @Override
      public Optional<Batch> next() {
        while (part != null || parts.hasNext()) {
          if (part == null) {
            part = parts.next();
          }
          Optional<Batch> batch = part.next();
          if (batch.isPresent()) {
            return batch;
          }
          close();
        }
        return Optional.empty();
      }

      @Override
      public void close() {
        if (part != null) {
          part.close();
          part = null;
        }
      }
    };
  }
}
