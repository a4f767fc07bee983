package io.lanceidx.core.lance.rewrite;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.encode.RowEncoder;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.lance.write.BatchingWriter;
import io.lanceidx.core.lance.write.ColumnDigest;
import io.lanceidx.core.lance.write.FragmentForms;
import io.lanceidx.core.lance.write.FragmentWriter;
import io.lanceidx.core.lance.write.ListHazards;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.ColumnWriter;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.RowValues;
import io.lanceidx.core.storage.StagedColumns;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.value.ColumnType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;

/**
 * One fragment's share of a backfill. It writes the new values, and a filler for each deleted row.
 * It then reads the fragment as the table would: the new columns must be as they were written, and
 * the first rows of the others as they were before.
 */
final class ColumnRewrite implements ColumnWriter {
  private static final int SAMPLED_ROWS = 64;

  private final CheckedVersion version;
  private final Fragment fragment;
  private final WriteTarget target;
  private final List<Field> columns;
  private final BatchingWriter file;
  private final RowEncoder filler;
  private final BitSet live = new BitSet();
  private final List<ColumnDigest> expected;
  private int given;
  private int written;
  private int digested;

  ColumnRewrite(
      CheckedVersion version, Fragment fragment, WriteTarget target, GivenColumns values) {
    Schema schema = StoredSchema.of(target);
    this.version = version;
    this.fragment = fragment;
    this.target = target;
    this.columns = schema.getFields();
    this.expected = newDigests();
    this.filler = new RowEncoder(blanked(values, schema), schema, target.format());
    this.file = new BatchingWriter(target, values, fragment.physicalRows(), this::digest);
  }

  /**
   * A filler repeats its neighbour, and is NULL where that is safe. Lance spoils long runs of NULL
   * lists.
   */
  private static GivenColumns blanked(GivenColumns values, Schema schema) {
    List<ColumnType.Field> fields = new ArrayList<>(values.type().fields());
    fields.replaceAll(
        column -> {
          Field stored = schema.findField(column.name());
          return stored.isNullable() && stored.getChildren().isEmpty()
              ? new ColumnType.Field(column.name(), ColumnType.Scalar.VOID)
              : column;
        });
    return new GivenColumns(new ColumnType.Struct(fields), values.required(), values.names());
  }

  @Override
  public void write(int offset, RowValues row) {
    if (offset < written) {
      throw refusal("came out of order");
    }
    fillUpTo(offset, row);
    live.set(written++);
    file.write(row);
    if (++given == fragment.liveRows()) {
      fillUpTo(fragment.physicalRows(), row);
    }
  }

  private void fillUpTo(int offset, RowValues neighbour) {
    for (; written < offset; written++) {
      file.write(neighbour, filler);
    }
  }

  private void digest(VectorSchemaRoot batch) {
    for (int column = 0; column < columns.size(); column++) {
      expected.get(column).addRows(batch.getVector(column), row -> live.get(digested + row));
    }
    digested += batch.getRowCount();
  }

  @Override
  public StagedColumns finish() {
    StagedColumns staged = new StagedColumns(fragment.id(), inOneFile(file.finish()));
    try {
      if (given != fragment.liveRows()) {
        throw refusal("are not one for each row");
      }
      if (staged.file().size() != 1 || !staged.file().spoiledColumns().isEmpty()) {
        throw refusal(
            "hold arrays or maps that Lance can't keep in one file of format " + target.format());
      }
      if (!Datasets.use(
          version.table().id(), "check the new columns of", before -> readsBack(staged, before))) {
        throw refusal("did not read back as they were written");
      }
      return staged;
    } catch (RuntimeException failure) {
      staged.file().discard(target.location());
      throw failure;
    }
  }

  /**
   * A long run of NULL or empty lists has the writer go on in a new file, in a layout that is safe
   * for them. All values then get that layout.
   */
  private StagedFragments inOneFile(StagedFragments parts) {
    if (parts.size() == 1 || !parts.spoiledColumns().isEmpty()) {
      return parts;
    }
    WriteTarget safe =
        target.withNextLayouts(
            Set.copyOf(ListHazards.columnsAtRisk(StoredSchema.of(target), target.format())));
    try {
      return Failures.call(
          "Can't write to Lance table " + target.location(),
          target.location(),
          () -> {
            try (Dataset written =
                    Datasets.openAs(
                        target.location(), FragmentForms.previewIn(version.manifest(), parts));
                FragmentWriter whole = new FragmentWriter(safe, fragment.physicalRows())) {
              for (int part = 0; part < parts.size(); part++) {
                new WholeRows(written, safe, parts.bytes() / fragment.physicalRows())
                    .read(part, (batch, dictionaries) -> whole.write(batch));
              }
              return whole.finish();
            }
          });
    } finally {
      parts.discard(target.location());
    }
  }

  private boolean readsBack(StagedColumns staged, Dataset before) throws Exception {
    FineTimes.requireNoneIn(fragment.id(), columns, before, target.location());
    ManifestFile manifest = version.manifest();
    List<String> names = columns.stream().map(Field::getName).toList();
    Proto.FragmentEntry entry =
        staged.onto(
            requireNonNull(manifest.fragments().get(fragment.id())), manifest.idsWithin(names));
    byte[] preview =
        manifest.standalone().clearFragments().addFragments(entry).build().toByteArray();
    try (Dataset after = Datasets.openAs(target.location(), preview)) {
      List<ColumnDigest> found = newDigests();
      new WholeRows(after, target, staged.file().bytes() / fragment.liveRows())
          .read(
              fragment.id(),
              (batch, dictionaries) ->
                  IntStream.range(0, found.size())
                      .forEach(
                          column -> found.get(column).add(batch.getVector(column), dictionaries)));
      Map<String, ColumnDigest> others = sampleOfOthers(after, names);
      // Lance gives JSON back in a spelling of its own.
      return IntStream.range(0, found.size())
              .allMatch(
                  column ->
                      ArrowTypes.isJson(columns.get(column))
                          || found.get(column).matches(expected.get(column)))
          && sampleOfOthers(before, names).entrySet().stream()
              .allMatch(
                  old ->
                      old.getValue()
                          .matches(others.getOrDefault(old.getKey(), new ColumnDigest())));
    }
  }

  private Map<String, ColumnDigest> sampleOfOthers(Dataset table, List<String> replaced)
      throws Exception {
    Map<String, ColumnDigest> digests = new HashMap<>();
    WholeRows.scan(
        table,
        fragment.id(),
        new ScanOptions.Builder().limit(SAMPLED_ROWS),
        (batch, dictionaries) ->
            batch
                .getFieldVectors()
                .forEach(
                    column ->
                        digests
                            .computeIfAbsent(column.getName(), any -> new ColumnDigest())
                            .add(column, dictionaries)));
    replaced.forEach(digests::remove);
    return digests;
  }

  private List<ColumnDigest> newDigests() {
    return Stream.generate(ColumnDigest::new).limit(columns.size()).toList();
  }

  private RefusedChangeException refusal(String what) {
    return new RefusedChangeException(
        target.location(),
        "the new values of %s in fragment %d %s. Nothing was changed. Use INSERT OVERWRITE with a SELECT from the table itself"
            .formatted(columns.stream().map(Field::getName).toList(), fragment.id(), what));
  }

  @Override
  public void abort() {
    file.abort();
  }

  @Override
  public void close() {
    file.close();
  }
}
