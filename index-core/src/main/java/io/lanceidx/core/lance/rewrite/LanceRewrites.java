package io.lanceidx.core.lance.rewrite;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.arrow.StoredForms;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.encode.ColumnRefusal;
import io.lanceidx.core.lance.encode.NewSchema;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.lance.write.ListHazards;
import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.ColumnWriter;
import io.lanceidx.core.storage.FragmentMerge;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.NameRule;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.Rewrites;
import io.lanceidx.core.storage.SchemaEdit;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Compacts fragments and edits schemas, each behind a comparison. */
public final class LanceRewrites implements Rewrites {
  @Override
  public Optional<String> whyNoMerge(CheckedVersion version) {
    Schema schema =
        StoredSchema.of(
            Datasets.use(
                version.table().id(),
                "compact",
                dataset -> StoredSchema.extending(version, dataset)));
    return StoredForms.uncopyable(schema)
        .filter(any -> !ListHazards.columnsAtRisk(schema, version.format()).isEmpty())
        .map(
            oddity ->
                oddity + ", and in this file format Lance's own rewrite spoils arrays and maps");
  }

  @Override
  public Result merge(CheckedVersion version, FragmentMerge merge, Runnable checkCancelled) {
    return Datasets.use(
        version.table().id(),
        "compact",
        dataset -> new FragmentRewrite(version, dataset, checkCancelled).run(merge));
  }

  @Override
  public ColumnWriter openColumns(
      CheckedVersion version, Fragment fragment, WriteTarget target, GivenColumns columns) {
    return ColumnRefusal.naming(
        target.location(), () -> new ColumnRewrite(version, fragment, target, columns));
  }

  @Override
  public void requireExactValues(TableVersion table, long[] rowIds) {
    Datasets.use(
        table.id(),
        "check the changed rows of",
        dataset -> {
          FineTimes.requireNoneAmong(rowIds, dataset, table.location());
          return rowIds;
        });
  }

  @Override
  public Operation edit(CheckedVersion version, SchemaEdit edit) {
    TableVersion table = version.table();
    return Datasets.use(
        table.id(),
        "change the columns of",
        dataset -> {
          Schema before = StoredSchema.of(dataset, version.manifest());
          Operation operation =
              new Operation.ReplaceSchema(
                  new Schema(edited(before.getFields(), edit, version), before.getCustomMetadata())
                      .toJson());
          new SchemaCheck(
                  table,
                  dataset,
                  version.manifest(),
                  SchemaRehearsal.of(version.manifest(), operation))
              .requireSafe();
          return operation;
        });
  }

  private static List<Field> edited(List<Field> fields, SchemaEdit edit, CheckedVersion version) {
    if (edit instanceof SchemaEdit.Add add) {
      return Stream.concat(
              fields.stream(),
              StoredSchema.numbered(
                  newFields(add.columns(), version),
                  new AtomicInteger(lastFieldId(version.manifest()) + 1))
                  .stream())
          .toList();
    }
    if (edit instanceof SchemaEdit.Rename rename) {
      // The new name must be one that a new column could have.
      newFields(
          new GivenColumns(
              new ColumnType.Struct(
                  List.of(new ColumnType.Field(rename.name(), ColumnType.Scalar.INT))),
              Set.of(),
              NameRule.EXACT),
          version);
      return replacing(
          fields,
          rename.column().path(),
          field -> Stream.of(new Field(rename.name(), field.getFieldType(), field.getChildren())));
    }
    List<Field> left = fields;
    for (Column column : ((SchemaEdit.Drop) edit).columns()) {
      left = replacing(left, column.path(), field -> Stream.empty());
    }
    return left;
  }

  private static List<Field> newFields(GivenColumns columns, CheckedVersion version) {
    return ColumnRefusal.naming(
        version.table().location(),
        () -> NewSchema.of(columns, version.format(), List.of()).getFields());
  }

  /** A data file keeps the ids of the columns that were dropped from it. */
  private static int lastFieldId(ManifestFile manifest) {
    return Stream.concat(
            manifest.fields().stream().map(Proto.SchemaField::getId),
            manifest.fragments().values().stream()
                .flatMap(fragment -> fragment.getFilesList().stream())
                .flatMap(file -> file.getFieldIdsList().stream()))
        .reduce(-1, Math::max);
  }

  private static List<Field> replacing(
      List<Field> fields, List<String> path, Function<Field, Stream<Field>> edit) {
    return fields.stream()
        .flatMap(
            field -> {
              if (!field.getName().equals(path.get(0))) {
                return Stream.of(field);
              }
              return path.size() == 1
                  ? edit.apply(field)
                  : Stream.of(
                      new Field(
                          field.getName(),
                          field.getFieldType(),
                          replacing(field.getChildren(), path.subList(1, path.size()), edit)));
            })
        .toList();
  }
}
