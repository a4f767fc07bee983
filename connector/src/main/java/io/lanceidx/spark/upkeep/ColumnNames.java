package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Finds the column that a user names. */
final class ColumnNames {
  private static final Pattern LISTED_NAME = Pattern.compile("(?:`[^`]*+`|[^,`]++)++");

  private ColumnNames() {}

  /** Takes one column's name, or several with commas between them. */
  static List<Column> resolveAll(SparkSession spark, TableVersion table, String names) {
    boolean one =
        !names.contains(",")
            || columnsOf(table).stream()
                .flatMap(ColumnNames::spellings)
                .anyMatch(names::equalsIgnoreCase);
    List<String> listed =
        LISTED_NAME.matcher(names).results().map(name -> name.group().strip()).toList();
    return (one || listed.isEmpty() ? List.of(names) : listed)
        .stream().map(name -> resolve(spark, table, name)).distinct().toList();
  }

  private static List<Column> columnsOf(TableVersion table) {
    List<Column> columns = new ArrayList<>();
    collect(table.schema(), List.of(), columns);
    return columns;
  }

  /**
   * Takes a column's name as it is, or a path with dots and backticks. An exact match wins over one
   * in another letter case, which counts only where Spark ignores case.
   */
  static Column resolve(SparkSession spark, TableVersion table, String name) {
    List<Column> columns = columnsOf(table);
    List<Column> found =
        columns.stream().filter(column -> spellings(column).anyMatch(name::equals)).toList();
    if (found.isEmpty() && !spark.sessionState().conf().caseSensitiveAnalysis()) {
      found =
          columns.stream()
              .filter(column -> spellings(column).anyMatch(name::equalsIgnoreCase))
              .toList();
    }
    if (found.size() != 1) {
      throw new LanceIdxException(
          "Lance table %s has %s column '%s'. Name one of %s."
              .formatted(
                  table.location(),
                  found.isEmpty() ? "no" : "more than one",
                  name,
                  found.isEmpty() ? columns : found));
    }
    return found.get(0);
  }

  /** The column as SQL names it. */
  static String quoted(Column column) {
    return column.path().stream()
        .map(part -> "`" + part.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }

  private static Stream<String> spellings(Column column) {
    return Stream.of(String.join(".", column.path()), column.toString(), quoted(column));
  }

  private static void collect(ColumnType.Struct struct, List<String> parent, List<Column> columns) {
    for (ColumnType.Field field : struct.fields()) {
      List<String> path = Stream.concat(parent.stream(), Stream.of(field.name())).toList();
      columns.add(new Column(path, field.type()));
      if (field.type() instanceof ColumnType.Struct inner) {
        collect(inner, path, columns);
      }
    }
  }
}
