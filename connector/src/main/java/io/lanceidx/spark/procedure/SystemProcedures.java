package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.catalog.TableNames;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.types.DataTypes;

/** The procedures in the {@code system} namespace of one catalog. */
public final class SystemProcedures {
  private static final String NAMESPACE = "system";

  private final TableNames catalog;
  private final List<TableProcedure> all = new ArrayList<>();

  public SystemProcedures(TableNames catalog) {
    this.catalog = catalog;
    define(
        "create_index",
        "Builds an index on each column, in place of the one that it has.",
        (indexes, table, given) ->
            indexes.createIndex(
                table, given.text("column"), Objects.toString(given.optional("type"), null)),
        TableProcedure.text(
            "column", "a column or a field of a struct; or several, with commas between them"),
        TableProcedure.optional(
            "type", DataTypes.StringType, "bitmap, btree or label_list; chosen if left out"));
    define(
        "refresh_indexes",
        "Covers appended rows, and rebuilds stale and damaged indexes.",
        (indexes, table, given) -> indexes.refreshIndexes(table));
    define(
        "drop_index",
        "Removes an index.",
        (indexes, table, given) -> indexes.dropIndex(table, given.text("name")),
        TableProcedure.text("name", "the name of the index"));
    define(
        "describe_indexes",
        "Lists the indexes, what they cover and whether queries can use them.",
        (indexes, table, given) -> indexes.describeIndexes(table));
    define(
        "verify_indexes",
        "Checks every index against its stored column.",
        (indexes, table, given) -> indexes.verifyIndexes(table));
    define(
        "compact",
        "Merges small fragments, clears out deleted rows, and refreshes the indexes.",
        (indexes, table, given) ->
            indexes.compact(table, Boolean.TRUE.equals(given.optional("purge"))),
        TableProcedure.optional(
            "purge", DataTypes.BooleanType, "whether to rewrite all that holds a deleted value"));
    define(
        "restore",
        "Makes a new version with the rows, columns, indexes and properties of an earlier one.",
        SystemProcedures::restore,
        TableProcedure.optional("version", DataTypes.StringType, "its number, or a tag"),
        TableProcedure.optional("tag", DataTypes.StringType, "in place of the version"));
    define(
        "history",
        "Lists the versions, oldest first.",
        (indexes, table, given) -> indexes.history(table));
    define(
        "expire_versions",
        "Removes old versions, except the latest and the tagged ones, and frees their files.",
        (indexes, table, given) ->
            indexes.expireVersions(
                table,
                given.optional("older_than") instanceof Long micros
                    ? Instant.EPOCH.plus(micros, ChronoUnit.MICROS)
                    : null),
        TableProcedure.optional("older_than", DataTypes.TimestampType, "a week ago if left out"));
    define("list_tags", "Lists the tags.", (indexes, table, given) -> indexes.listTags(table));
    define(
        "create_tag",
        "Gives a version a name, which keeps it from expiring.",
        (indexes, table, given) ->
            given.optional("version") instanceof Long version
                ? indexes.createTag(table, given.text("name"), version)
                : indexes.createTag(table, given.text("name")),
        TableProcedure.text("name", "the name of the tag"),
        TableProcedure.optional("version", DataTypes.LongType, "the latest if left out"));
    define(
        "drop_tag",
        "Removes a tag.",
        (indexes, table, given) -> indexes.dropTag(table, given.text("name")),
        TableProcedure.text("name", "the name of the tag"));
  }

  private static Dataset<Row> restore(
      LanceIndexes indexes, String table, TableProcedure.Arguments given) {
    if ((given.optional("version") == null) == (given.optional("tag") == null)) {
      throw new IllegalArgumentException("Give restore either a version or a tag.");
    }
    String wanted = given.text(given.optional("tag") == null ? "version" : "tag");
    return given.optional("tag") == null && wanted.matches("-?\\d{1,18}")
        ? indexes.restore(table, Long.parseLong(wanted))
        : indexes.restore(table, wanted);
  }

  private void define(
      String name, String description, TableProcedure.Body body, ProcedureParameter... afterTable) {
    all.add(new TableProcedure(catalog, name, description, List.of(afterTable), body));
  }

  public UnboundProcedure load(Identifier wanted) {
    return all.stream()
        .filter(
            procedure ->
                isSystem(wanted.namespace()) && procedure.name().equalsIgnoreCase(wanted.name()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The catalog has no procedure %s. Its procedures are %s."
                        .formatted(wanted, List.of(list()))));
  }

  public Identifier[] list() {
    return all.stream()
        .map(procedure -> Identifier.of(new String[] {NAMESPACE}, procedure.name()))
        .toArray(Identifier[]::new);
  }

  private static boolean isSystem(String[] namespace) {
    return namespace.length == 1 && namespace[0].equalsIgnoreCase(NAMESPACE);
  }
}
