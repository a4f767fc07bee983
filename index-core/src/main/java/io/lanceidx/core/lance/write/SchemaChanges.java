package io.lanceidx.core.lance.write;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.CommitBuilder;

/**
 * Adds, drops or renames columns. Each call is one commit, rewrites no data file, and is checked by
 * {@link SchemaCheck} first.
 */
public record SchemaChanges(TableVersion base) {

  /** The table's rows get NULL in the new columns. */
  public void add(List<Field> columns) {
    commit(
        (fields, manifest) -> {
          // A data file keeps the ids of the columns that were dropped from it.
          int lastId =
              Stream.concat(
                      manifest.fields().stream().map(Proto.SchemaField::getId),
                      manifest.fragments().values().stream()
                          .flatMap(fragment -> fragment.getFilesList().stream())
                          .flatMap(file -> file.getFieldIdsList().stream()))
                  .reduce(-1, Math::max);
          return Stream.concat(
                  fields.stream(),
                  StoredSchema.numbered(columns, new AtomicInteger(lastId + 1)).stream())
              .toList();
        });
  }

  /** Their indexes go with them. */
  public void drop(List<Column> columns) {
    commit(
        (fields, manifest) -> {
          List<Field> left = fields;
          for (Column column : columns) {
            left = edited(left, column.path(), field -> Stream.empty());
          }
          return left;
        });
  }

  public void rename(Column column, String name) {
    commit(
        (fields, manifest) ->
            edited(
                fields,
                column.path(),
                field -> Stream.of(new Field(name, field.getFieldType(), field.getChildren()))));
  }

  private static List<Field> edited(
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
                          edited(field.getChildren(), path.subList(1, path.size()), edit)));
            })
        .toList();
  }

  private void commit(BiFunction<List<Field>, ManifestFile, List<Field>> change) {
    TableLocation table = base.location();
    ManifestFile planned = CommitGuard.manifestOf(base);
    new Committer(table)
        .commit(
            latest -> {
              ManifestFile now = CommitGuard.manifestOf(table, latest);
              CommitGuard.requireNoMemWal(table, now);
              CommitGuard.requireChangeable(table, latest);
              if (!now.hasFieldsOf(planned)) {
                throw CommitGuard.refusal(
                    table, "another writer has just changed its columns. Run the statement again");
              }
              Schema before = StoredSchema.of(table, latest, now);
              Schema after =
                  new Schema(change.apply(before.getFields(), now), before.getCustomMetadata());
              new SchemaCheck(base, latest, now, SchemaRehearsal.of(table, now, after))
                  .requireSafe();
              return new Committer.Attempt(
                  new CommitBuilder(latest), latest.version(), new NewColumns(after));
            });
  }
}
