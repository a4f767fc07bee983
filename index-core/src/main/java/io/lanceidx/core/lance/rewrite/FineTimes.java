package io.lanceidx.core.lance.rewrite;

import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.Dataset;

/**
 * Finds stored times that are finer than Spark's microseconds. A row that holds one can't pass
 * through Spark unchanged.
 */
final class FineTimes {
  private static final int ROWS_PER_TAKE = 65_536;

  private FineTimes() {}

  /** Throws if one of the rows has such a time. */
  static void requireNoneAmong(long[] rowIds, Dataset table, TableLocation location)
      throws Exception {
    List<String> suspects =
        suspectsAmong(table.getSchema().getFields()).stream()
            .map(name -> "`" + name + "`")
            .toList();
    for (int first = 0; !suspects.isEmpty() && first < rowIds.length; first += ROWS_PER_TAKE) {
      List<Long> some =
          Arrays.stream(rowIds, first, Math.min(rowIds.length, first + ROWS_PER_TAKE))
              .boxed()
              .toList();
      try (ArrowReader batches = HalfFloats.enable(table.takeRows(some, suspects))) {
        while (batches.loadNextBatch()) {
          requireNoneIn(batches.getVectorSchemaRoot(), location);
        }
      }
    }
  }

  /** The same for some columns of a whole fragment. */
  static void requireNoneIn(
      int fragment, List<Field> columns, Dataset table, TableLocation location) throws Exception {
    List<String> suspects = suspectsAmong(columns);
    if (!suspects.isEmpty()) {
      WholeRows.scan(
          table,
          fragment,
          WholeRows.only(suspects),
          (batch, dictionaries) -> requireNoneIn(batch, location));
    }
  }

  private static void requireNoneIn(VectorSchemaRoot batch, TableLocation location) {
    for (FieldVector column : batch.getFieldVectors()) {
      if (holds(column)) {
        throw new RefusedChangeException(
            location,
            "in a row that would be written anew, column %s holds a time that is finer than Spark's, and would be rounded. Nothing was changed. Use the tool that made the table"
                .formatted(column.getName()));
      }
    }
  }

  private static List<String> suspectsAmong(List<Field> columns) {
    return columns.stream().filter(FineTimes::mayHold).map(Field::getName).toList();
  }

  private static boolean mayHold(Field field) {
    return unitsPerSparksOne(field.getType()) > 1
        || field.getChildren().stream().anyMatch(FineTimes::mayHold);
  }

  private static boolean holds(FieldVector values) {
    long units = unitsPerSparksOne(values.getField().getType());
    return units == 1
        ? values.getChildrenFromFields().stream().anyMatch(FineTimes::holds)
        : IntStream.range(0, values.getValueCount())
            .anyMatch(
                row ->
                    !values.isNull(row)
                        && values.getDataBuffer().getLong((long) row * Long.BYTES) % units != 0);
  }

  private static long unitsPerSparksOne(ArrowType type) {
    if (type instanceof ArrowType.Date date && date.getUnit() == DateUnit.MILLISECOND) {
      return 86_400_000;
    }
    return (type instanceof ArrowType.Timestamp time && time.getUnit() == TimeUnit.NANOSECOND)
            || (type instanceof ArrowType.Duration span && span.getUnit() == TimeUnit.NANOSECOND)
        ? 1000
        : 1;
  }
}
