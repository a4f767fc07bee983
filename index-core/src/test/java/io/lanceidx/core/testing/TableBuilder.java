package io.lanceidx.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.lance.runtime.LanceRuntime;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.WriteDatasetBuilder;
import org.lance.WriteParams;
import org.lance.cleanup.CleanupPolicy;
import org.lance.compaction.CompactionOptions;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.merge.MergeInsertParams;
import org.lance.operation.Append;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;
import org.lance.schema.ColumnAlteration;

/** Makes and changes a real Lance table with lance-core alone, as another tool would. */
public final class TableBuilder {
  public static final ArrowType INT = new ArrowType.Int(32, true);
  public static final ArrowType LONG = new ArrowType.Int(64, true);
  public static final ArrowType DOUBLE = new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
  public static final ArrowType STRING = ArrowType.Utf8.INSTANCE;

  private final Path path;

  /** For a table that exists. */
  public TableBuilder(Path path) {
    this.path = path;
  }

  public static TableBuilder create(Field... columns) {
    return create(TestTables.newPath("t.lance"), new WriteParams.Builder(), columns);
  }

  public static TableBuilder create(Path path, WriteParams.Builder params, Field... columns) {
    WriteParams given = params.build();
    WriteDatasetBuilder write =
        Dataset.write()
            .allocator(LanceRuntime.allocator())
            .uri(path.toString())
            .schema(new Schema(List.of(columns)))
            .enableStableRowIds(given.getEnableStableRowIds().orElse(false));
    given.getDataStorageVersion().ifPresent(write::dataStorageVersion);
    write.execute().close();
    return new TableBuilder(path);
  }

  /** With the rows and the schema of an Arrow file. */
  public static TableBuilder create(Path path, String format, boolean stableRowIds, Path rows) {
    streaming(
        rows,
        stream ->
            Dataset.write().allocator(LanceRuntime.allocator()).uri(path.toString()).stream(stream)
                .dataStorageVersion(format)
                .enableStableRowIds(stableRowIds)
                .execute()
                .close());
    return new TableBuilder(path);
  }

  /** The rows of an Arrow file, whose columns may be in any order. */
  public TableBuilder append(Path rows) {
    streaming(
        rows,
        stream ->
            Dataset.write().allocator(LanceRuntime.allocator()).uri(path.toString()).stream(stream)
                .mode(WriteParams.WriteMode.APPEND)
                .execute()
                .close());
    return this;
  }

  public TableBuilder upsert(String key, Path rows) {
    return change(
        dataset ->
            streaming(
                rows,
                stream ->
                    dataset
                        .mergeInsert(
                            new MergeInsertParams(List.of(key)).withMatchedUpdateAll(), stream)
                        .dataset()
                        .close()));
  }

  /** A null value removes the setting. It runs no cleanup, whatever the settings then ask for. */
  public TableBuilder set(Map<String, String> settings) {
    return change(
        dataset -> {
          try (Transaction transaction =
              new Transaction.Builder()
                  .readVersion(dataset.version())
                  .operation(
                      UpdateConfig.builder()
                          .configUpdates(UpdateMap.builder().updates(settings).build())
                          .build())
                  .build()) {
            new CommitBuilder(dataset).skipAutoCleanup(true).execute(transaction).close();
          }
        });
  }

  private static void streaming(Path rows, Consumer<ArrowArrayStream> use) {
    BufferAllocator allocator = LanceRuntime.allocator();
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, new AlignedReader(rows), stream);
      use.accept(stream);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  public static Field column(String name, ArrowType type) {
    return Field.nullable(name, type);
  }

  public Path path() {
    return path;
  }

  /** One fragment of a table that has one column. */
  public TableBuilder appendValues(Object... values) {
    return append(values.length, values.length, row -> new Object[] {values[row]});
  }

  public TableBuilder append(int rows, int rowsPerFragment, IntFunction<Object[]> rowAt) {
    return commit(
        dataset ->
            Append.builder().fragments(write(dataset, rows, rowsPerFragment, rowAt)).build());
  }

  /** Gives the table's only fragment another data file, and leaves it in the indexes' coverage. */
  public TableBuilder replaceDataFile(IntFunction<Object[]> rowAt) {
    return commit(
        dataset -> {
          FragmentMetadata old = dataset.getFragments().get(0).metadata();
          int rows = Math.toIntExact(old.getPhysicalRows());
          FragmentMetadata replaced =
              new FragmentMetadata(
                  old.getId(),
                  write(dataset, rows, rows, rowAt).get(0).getFiles(),
                  old.getPhysicalRows(),
                  old.getDeletionFile(),
                  old.getRowIdMeta());
          return Merge.builder().fragments(List.of(replaced)).schema(dataset.getSchema()).build();
        });
  }

  private List<FragmentMetadata> write(
      Dataset dataset, int rows, int rowsPerFragment, IntFunction<Object[]> rowAt) {
    try (VectorSchemaRoot batch = batch(dataset.getSchema(), rows, rowAt)) {
      return org.lance.Fragment.write()
          .datasetUri(path.toString())
          .allocator(LanceRuntime.allocator())
          .data(batch)
          .mode(WriteParams.WriteMode.APPEND)
          .dataStorageVersion(dataset.getLanceFileFormatVersion())
          .maxRowsPerFile(rowsPerFragment)
          .execute();
    }
  }

  /** Commits the operation as planned on the version that its function was given. */
  public TableBuilder commit(Function<Dataset, Operation> operation) {
    return change(
        dataset -> {
          try (Transaction transaction =
              new Transaction.Builder()
                  .readVersion(dataset.version())
                  .operation(operation.apply(dataset))
                  .build()) {
            new CommitBuilder(dataset).execute(transaction).close();
          }
        });
  }

  /** Replaces the rows that have these rows' keys, and appends the others. */
  public TableBuilder upsert(String key, List<Object[]> rows) {
    return merge(new MergeInsertParams(List.of(key)), Dataset::getSchema, rows);
  }

  /** Sets one column, from pairs of key and value. Lance may rewrite the column in place. */
  public TableBuilder update(String key, String column, List<Object[]> pairs) {
    return merge(
        new MergeInsertParams(List.of(key))
            .withNotMatched(MergeInsertParams.WhenNotMatched.DoNothing),
        dataset ->
            new Schema(
                List.of(dataset.getSchema().findField(key), dataset.getSchema().findField(column))),
        pairs);
  }

  private TableBuilder merge(
      MergeInsertParams params, Function<Dataset, Schema> schema, List<Object[]> rows) {
    BufferAllocator allocator = LanceRuntime.allocator();
    return change(
        dataset -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try (VectorSchemaRoot batch = batch(schema.apply(dataset), rows.size(), rows::get);
              ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes);
              ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
            writer.writeBatch();
            writer.end();
            Data.exportArrayStream(
                allocator,
                new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator),
                stream);
            dataset.mergeInsert(params.withMatchedUpdateAll(), stream).dataset().close();
          } catch (IOException error) {
            throw new UncheckedIOException(error);
          }
        });
  }

  private static VectorSchemaRoot batch(Schema schema, int rows, IntFunction<Object[]> rowAt) {
    VectorSchemaRoot batch = VectorSchemaRoot.create(schema, LanceRuntime.allocator());
    batch.allocateNew();
    for (int row = 0; row < rows; row++) {
      Object[] values = rowAt.apply(row);
      for (int column = 0; column < values.length; column++) {
        set(batch.getVector(column), row, values[column]);
      }
    }
    batch.setRowCount(rows);
    return batch;
  }

  public TableBuilder compact(int rowsPerFragment) {
    return change(dataset -> dataset.compact(compaction(rowsPerFragment).build()));
  }

  /** Leaves the old addresses in the indexes, and records where the rows went. */
  public TableBuilder compactDeferringRemap(int rowsPerFragment) {
    return change(
        dataset -> dataset.compact(compaction(rowsPerFragment).withDeferIndexRemap(true).build()));
  }

  private static CompactionOptions.Builder compaction(int rowsPerFragment) {
    return CompactionOptions.builder()
        .withTargetRowsPerFragment(rowsPerFragment)
        .withMaterializeDeletionsThreshold(0);
  }

  public TableBuilder optimizeIndexes() {
    return change(dataset -> dataset.optimizeIndices(OptimizeOptions.builder().build()));
  }

  public TableBuilder rename(String column, String name) {
    return change(
        dataset ->
            dataset.alterColumns(
                List.of(new ColumnAlteration.Builder(column).rename(name).build())));
  }

  /** Names the latest version, which a cleanup then keeps. */
  public TableBuilder tag(String name) {
    return change(dataset -> dataset.tags().create(name, dataset.version()));
  }

  /** Removes every version but the latest and the tagged, and the files that only they had. */
  public TableBuilder cleanUp() {
    return change(
        dataset ->
            dataset.cleanupWithPolicy(
                CleanupPolicy.builder()
                    .withBeforeVersion(dataset.version())
                    .withDeleteUnverified(true)
                    .withErrorIfTaggedOldVersions(false)
                    .build()));
  }

  public TableBuilder bitmap(String... columns) {
    return index(IndexType.BITMAP, "bitmap", "{}", columns);
  }

  /** With pages of 64 rows, so that a small table has several. */
  public TableBuilder btree(String... columns) {
    return index(IndexType.BTREE, "btree", "{\"zone_size\": 64}", columns);
  }

  public TableBuilder labelList(String... columns) {
    return index(IndexType.LABEL_LIST, "labellist", "{}", columns);
  }

  /** With zones of 50 rows. */
  public TableBuilder zoneMap(String... columns) {
    return index(IndexType.ZONEMAP, "zonemap", "{\"rows_per_zone\": 50}", columns);
  }

  /** With Lance's own page size. */
  public static void defaultBtree(Dataset dataset, String column) {
    IndexParams params =
        IndexParams.builder().setScalarIndexParams(ScalarIndexParams.create("btree")).build();
    dataset.createIndex(IndexOptions.builder(List.of(column), IndexType.BTREE, params).build());
  }

  private TableBuilder index(IndexType type, String name, String json, String... columns) {
    IndexParams params =
        IndexParams.builder().setScalarIndexParams(ScalarIndexParams.create(name, json)).build();
    return change(
        dataset -> {
          for (String column : columns) {
            dataset.createIndex(
                IndexOptions.builder(List.of(column), type, params).replace(true).build());
          }
        });
  }

  public TableBuilder delete(String predicate) {
    return change(dataset -> dataset.delete(predicate));
  }

  public TableBuilder change(Consumer<Dataset> change) {
    try (Dataset dataset =
        Dataset.open().allocator(LanceRuntime.allocator()).uri(path.toString()).build()) {
      change.accept(dataset);
    }
    return this;
  }

  public static void set(FieldVector vector, int row, Object value) {
    if (value == null) {
      vector.setNull(row);
    } else if (vector instanceof IntVector ints) {
      ints.setSafe(row, ((Number) value).intValue());
    } else if (vector instanceof BigIntVector longs) {
      longs.setSafe(row, ((Number) value).longValue());
    } else if (vector instanceof TimeStampVector times) {
      times.setSafe(row, ((Number) value).longValue());
    } else if (vector instanceof Float8Vector doubles) {
      doubles.setSafe(row, ((Number) value).doubleValue());
    } else if (vector instanceof LargeVarBinaryVector binaries) {
      binaries.setSafe(row, value.toString().getBytes(UTF_8));
    } else if (vector instanceof MapVector maps) {
      setMap(maps, row, (Map<?, ?>) value);
    } else if (vector instanceof ListVector lists) {
      int at = lists.startNewValue(row);
      for (Object element : (List<?>) value) {
        set(lists.getDataVector(), at++, element);
      }
      lists.endValue(row, ((List<?>) value).size());
    } else {
      ((VarCharVector) vector).setSafe(row, value.toString().getBytes(UTF_8));
    }
  }

  private static void setMap(MapVector maps, int row, Map<?, ?> map) {
    StructVector entries = (StructVector) maps.getDataVector();
    int at = maps.startNewValue(row);
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      entries.setIndexDefined(at);
      set(entries.getChild(MapVector.KEY_NAME), at, entry.getKey());
      set(entries.getChild(MapVector.VALUE_NAME), at++, entry.getValue());
    }
    maps.endValue(row, map.size());
  }
}
