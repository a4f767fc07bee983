package io.lanceidx.core.lance.rewrite;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.read.BlobDescriptors;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.value.ColumnType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * Reads a target's columns of a fragment's live rows as a writer takes it: a blob as its bytes, and
 * JSON as text.
 */
final class WholeRows {
  /** The batch is good until the next. */
  interface Visitor {
    void visit(VectorSchemaRoot batch, DictionaryProvider dictionaries);
  }

  private static final String BLOB_BYTES = "data";

  private final Dataset dataset;
  private final List<Field> columns;
  private final List<Field> blobs;
  private final int mostRows;

  WholeRows(Dataset dataset, WriteTarget target, long rowBytes) {
    this.dataset = dataset;
    this.columns = StoredSchema.of(target).getFields();
    this.blobs = columns.stream().filter(ArrowTypes::isBlob).toList();
    this.mostRows =
        Math.min(target.mostRowsPerBatch(), MemoryBudget.batchRows(Math.max(1, rowBytes)));
  }

  void read(int fragment, Visitor visitor) throws Exception {
    // Naming hundreds of columns takes Lance seconds. It gives named ones back with their quotes.
    boolean all = columns.size() == dataset.getSchema().getFields().size();
    ScanOptions.Builder wanted =
        all ? new ScanOptions.Builder() : only(columns.stream().map(Field::getName).toList());
    scan(
        dataset,
        fragment,
        wanted.withRowId(!blobs.isEmpty()).batchSize(batchRowsIn(fragment)),
        (scanned, dictionaries) -> {
          List<FieldVector> vectors =
              new ArrayList<>(scanned.getFieldVectors().subList(0, columns.size()));
          List<FieldVector> fetched = new ArrayList<>();
          try {
            for (Field blob : blobs) {
              FieldVector bytes = blob.createVector(LanceRuntime.allocator());
              fetched.add(bytes);
              fetch(scanned, vectors.set(columns.indexOf(blob), bytes), bytes);
            }
            visitor.visit(
                new VectorSchemaRoot(
                    all ? vectors.stream().map(FieldVector::getField).toList() : columns,
                    vectors,
                    scanned.getRowCount()),
                dictionaries);
          } finally {
            fetched.forEach(FieldVector::close);
          }
        });
  }

  /**
   * Throws an {@link UnsupportedFileException} for a fragment with a blob that a copy would change.
   */
  void requireCopyable(int fragment) throws Exception {
    forEachBlobBatch(
        fragment,
        (batch, rows) ->
            UnsupportedFileException.require(
                batch.stream()
                    .allMatch(column -> IntStream.range(0, rows).allMatch(column::survivesACopy)),
                "they have blobs that are NULL, empty or links to other files, which lance-core can't copy in file format 2.2"));
  }

  private void forEachBlobBatch(int fragment, ObjIntConsumer<List<BlobDescriptors>> visitor)
      throws Exception {
    if (!blobs.isEmpty()) {
      scan(
          dataset,
          fragment,
          only(blobs.stream().map(Field::getName).toList()),
          (batch, dictionaries) ->
              visitor.accept(
                  batch.getFieldVectors().stream().map(BlobDescriptors::new).toList(),
                  batch.getRowCount()));
    }
  }

  /** Visits what Lance's scan of one fragment gives. */
  static void scan(Dataset dataset, int fragment, ScanOptions.Builder options, Visitor visitor)
      throws Exception {
    try (LanceScanner scanner =
            dataset.newScan(options.fragmentIds(List.of(fragment)).useScalarIndex(false).build());
        ArrowReader batches = HalfFloats.enable(scanner.scanBatches())) {
      while (batches.loadNextBatch()) {
        visitor.visit(batches.getVectorSchemaRoot(), batches);
      }
    }
  }

  static ScanOptions.Builder only(List<String> columns) {
    return new ScanOptions.Builder()
        .columns(columns.stream().map(name -> "`" + name + "`").toList());
  }

  /** A blob of file format 2.2 is written as a struct, with its bytes in one field. */
  private void fetch(VectorSchemaRoot scanned, FieldVector descriptors, FieldVector into) {
    into.allocateNew();
    LargeVarBinaryVector bytes =
        (LargeVarBinaryVector)
            (into instanceof StructVector struct ? struct.getChild(BLOB_BYTES) : into);
    try {
      new BlobDescriptors(descriptors)
          .fetch(
              dataset,
              new Column(List.of(into.getName()), ColumnType.Scalar.BLOB).toString(),
              scanned.getVector(Column.ROW_ID.root()),
              IntStream.range(0, scanned.getRowCount()).toArray(),
              (blob, row) -> {
                bytes.setSafe(row, blob);
                if (into instanceof StructVector struct) {
                  struct.setIndexDefined(row);
                }
              });
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    into.setValueCount(scanned.getRowCount());
  }

  /** So many that no batch's blobs take more than a few chunks, unless one row's do. */
  private int batchRowsIn(int fragment) throws Exception {
    LongStream.Builder sizes = LongStream.builder().add(0);
    forEachBlobBatch(
        fragment,
        (batch, rows) ->
            IntStream.range(0, rows)
                .forEach(
                    row -> sizes.add(batch.stream().mapToLong(column -> column.bytes(row)).sum())));
    long[] upTo = sizes.build().toArray();
    Arrays.parallelPrefix(upTo, Long::sum);
    return IntStream.iterate(mostRows, rows -> rows > 1, rows -> rows / 2)
        .filter(
            rows ->
                IntStream.range(0, upTo.length)
                    .allMatch(
                        row ->
                            upTo[row] - upTo[Math.max(0, row - rows)]
                                <= 4 * MemoryBudget.CHUNK_BYTES))
        .findFirst()
        .orElse(1);
  }
}
