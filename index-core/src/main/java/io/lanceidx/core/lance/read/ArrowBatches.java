package io.lanceidx.core.lance.read;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.lance.arrow.ArrowNumbers;
import io.lanceidx.core.lance.arrow.ArrowValues;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Lance's Arrow stream as batches of the projected columns, less the rows that are not wanted. */
final class ArrowBatches implements BatchStream {
  private static final ArrowType.Int INT64 = new ArrowType.Int(64, true);

  private final DatasetReader source;
  private final AutoCloseable scanner;
  private final ArrowReader reader;
  private final Projection projection;
  private final WantedRows wanted;

  /** Sees the size of each of Lance's batches, before it is cut into pieces. */
  private final IntConsumer checkSize;

  /** How many rows of the reader's batch have been handed over, and how many it has. */
  private int done;

  private int loaded;

  ArrowBatches(
      DatasetReader source,
      AutoCloseable scanner,
      ArrowReader reader,
      Projection projection,
      WantedRows wanted,
      IntConsumer checkSize) {
    this.source = source;
    this.scanner = scanner;
    this.reader = reader;
    this.projection = projection;
    this.wanted = wanted;
    this.checkSize = checkSize;
  }

  /** A batch may have no rows. */
  @Override
  public Optional<Batch> next() {
    return source.call(this::nextPiece);
  }

  private Optional<Batch> nextPiece() throws IOException {
    if (done == loaded) {
      if (!reader.loadNextBatch()) {
        return Optional.empty();
      }
      done = 0;
      loaded = reader.getVectorSchemaRoot().getRowCount();
      checkSize.accept(loaded);
    }
    VectorSchemaRoot root = reader.getVectorSchemaRoot();
    int size = loaded - done;
    for (long bytes = bytesOf(root, done, size);
        bytes > MemoryBudget.CHUNK_BYTES && size > 1;
        bytes = bytesOf(root, done, size)) {
      size = (int) Math.max(1, size * MemoryBudget.CHUNK_BYTES / bytes);
    }
    done += size;
    return Optional.of(convert(root, done - size, size));
  }

  private static long bytesOf(VectorSchemaRoot root, int first, int size) {
    return root.getFieldVectors().stream()
        .mapToLong(vector -> ArrowValues.bytesOf(vector, first, size))
        .sum();
  }

  private Batch convert(VectorSchemaRoot root, int first, int size) throws IOException {
    int[] rows = wanted.among(root, first, size);
    List<ColumnValues> columns = new ArrayList<>();
    for (Column column : projection.columns()) {
      if (column.type() == ColumnType.Scalar.VOID && column.path().size() == 1) {
        ColumnValues nulls =
            new ColumnValues.Longs(nullsOf(column, root, first, size), new long[size]);
        columns.add(rows == null ? nulls : nulls.select(rows));
        continue;
      }
      if (column.type() == ColumnType.Scalar.BLOB) {
        IntStream kept = rows == null ? IntStream.range(0, size) : Arrays.stream(rows);
        columns.add(blobs(column, root, kept.map(row -> first + row).toArray()));
        continue;
      }
      FieldVector vector = projection.vectorOf(column, root);
      ColumnValues all =
          column.equals(Column.ROW_ID) || column.equals(Column.ROW_ADDRESS)
              ? new ColumnValues.Longs(new BitSet(), longs(vector, first, size))
              : projection.descend(column, ArrowValues.of(vector, reader, first, size), size);
      columns.add(rows == null || rows.length == size ? all : all.select(rows));
    }
    return new Batch(rows == null ? size : rows.length, columns);
  }

  private BitSet nullsOf(Column column, VectorSchemaRoot root, int first, int size) {
    FieldVector vector = projection.vectorOf(column, root);
    if (!projection.isBlob(column)) {
      return ArrowValues.nullsOf(vector, reader, first, size);
    }
    BlobDescriptors descriptors = new BlobDescriptors(vector);
    BitSet nulls = new BitSet();
    IntStream.range(0, size).filter(row -> descriptors.isNull(first + row)).forEach(nulls::set);
    return nulls;
  }

  /** A blob column scans as descriptors; the bytes are fetched by row id. */
  private ColumnValues blobs(Column column, VectorSchemaRoot root, int[] rows) throws IOException {
    BlobDescriptors descriptors = new BlobDescriptors(projection.vectorOf(column, root));
    ByteArrayOutputStream data =
        new ByteArrayOutputStream(
            Math.toIntExact(Arrays.stream(rows).mapToLong(descriptors::bytes).sum()));
    BitSet nulls = new BitSet();
    nulls.set(0, rows.length);
    int[] starts = new int[rows.length];
    int[] ends = new int[rows.length];
    ObjIntConsumer<byte[]> keep =
        (blob, position) -> {
          nulls.clear(position);
          starts[position] = data.size();
          data.writeBytes(blob);
          ends[position] = data.size();
        };
    if (source
        .sharedBlobs(column)
        .filter(
            shared ->
                descriptors.fetch(shared, root.getVector(Column.ROW_ADDRESS.root()), rows, keep))
        .isEmpty()) {
      descriptors.fetch(
          source.dataset(), column.toString(), root.getVector(Column.ROW_ID.root()), rows, keep);
    }
    return new ColumnValues.Slices(nulls, data.toByteArray(), starts, ends);
  }

  static long[] longs(FieldVector vector) {
    return longs(vector, 0, vector.getValueCount());
  }

  static long[] longs(FieldVector vector, int first, int size) {
    return ArrowNumbers.integers(
        ArrowNumbers.from(vector.getDataBuffer(), first, Long.BYTES), size, INT64);
  }

  @Override
  public void close() {
    source.closeAll(reader, scanner);
  }
}
