package io.lanceidx.core.lance;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.Batches;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Lance's Arrow stream as batches of the projected columns, less the rows that are not wanted. */
final class ArrowBatches implements Batches {
  private static final ArrowType.Int INT64 = new ArrowType.Int(64, true);

  private final DataReader source;
  private final AutoCloseable scanner;
  private final ArrowReader reader;
  private final Projection projection;
  private final @Nullable LongPredicate wanted;

  ArrowBatches(
      DataReader source,
      AutoCloseable scanner,
      ArrowReader reader,
      Projection projection,
      @Nullable LongPredicate wanted) {
    this.source = source;
    this.scanner = scanner;
    this.reader = reader;
    this.projection = projection;
    this.wanted = wanted;
  }

  /** A batch may have no rows. */
  @Override
  public Optional<Batch> next() {
    return source.call(
        () ->
            reader.loadNextBatch()
                ? Optional.of(convert(reader.getVectorSchemaRoot()))
                : Optional.empty());
  }

  private Batch convert(VectorSchemaRoot root) throws IOException {
    int size = root.getRowCount();
    int[] rows = wantedRows(root);
    List<Values> columns = new ArrayList<>();
    for (Column column : projection.columns()) {
      if (column.type() == ColumnType.Scalar.BLOB) {
        columns.add(blobs(column, root, rows));
        continue;
      }
      FieldVector vector = projection.vectorOf(column, root);
      Values all =
          column.equals(Column.ROW_ID) || column.equals(Column.ROW_ADDRESS)
              ? new Values.Longs(new BitSet(), longs(vector))
              : projection.descend(column, ArrowValues.of(vector, reader), size);
      columns.add(rows.length == size ? all : all.select(rows));
    }
    return new Batch(rows.length, columns);
  }

  private int[] wantedRows(VectorSchemaRoot root) {
    int[] rows = IntStream.range(0, root.getRowCount()).toArray();
    if (wanted == null) {
      return rows;
    }
    long[] addresses = longs(root.getVector(Column.ROW_ADDRESS.root()));
    int count = 0;
    for (int row = 0; row < addresses.length; row++) {
      rows[count] = row;
      count += wanted.test(addresses[row]) ? 1 : 0;
    }
    return Arrays.copyOf(rows, count);
  }

  /** A blob column scans as descriptors; the bytes are fetched by row id. */
  private Values blobs(Column column, VectorSchemaRoot root, int[] rows) throws IOException {
    StructVector descriptors = (StructVector) projection.vectorOf(column, root);
    long[] positions = longs(descriptors.getChild("position"));
    long[] sizes = longs(descriptors.getChild("size"));
    long[] rowIds = longs(root.getVector(Column.ROW_ID.root()));
    BitSet nulls = new BitSet();
    List<Long> present = new ArrayList<>();
    for (int i = 0; i < rows.length; i++) {
      int row = rows[i];
      // File format 2.0 has no NULL structs, and writes position 1 with size 0 instead.
      if (descriptors.isNull(row)
          || (positions[row] == 1 && sizes[row] == 0 && descriptors.size() == 2)) {
        nulls.set(i);
      } else {
        present.add(rowIds[row]);
      }
    }
    List<byte[]> blobs = present.isEmpty() ? List.of() : source.blobs(column, present);
    ByteBuffer data =
        ByteBuffer.allocate(Math.toIntExact(blobs.stream().mapToLong(blob -> blob.length).sum()));
    int[] starts = new int[rows.length];
    int[] ends = new int[rows.length];
    Iterator<byte[]> next = blobs.iterator();
    for (int i = nulls.nextClearBit(0); i < rows.length; i = nulls.nextClearBit(i + 1)) {
      starts[i] = data.position();
      ends[i] = data.put(next.next()).position();
    }
    return new Values.Slices(nulls, data.array(), starts, ends);
  }

  private static long[] longs(FieldVector vector) {
    return ArrowNumbers.integers(vector.getDataBuffer(), vector.getValueCount(), INT64);
  }

  @Override
  public void close() {
    source.closeAll(reader, scanner);
  }
}
