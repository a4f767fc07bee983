package io.lanceidx.dev.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.dev.tables.Tpc;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Lance table and its twin, which holds the same live rows as Parquet.
 *
 * @param location the path of both, without {@code .lance} or {@code .parquet}
 * @param views the SQL of the tables that are defined before this one, and last its own
 * @param appended a condition on the rows that are written only after the indexes are built
 * @param deleted a condition on the rows that are deleted last, in SQL that Spark and Lance share
 * @param floor a query for a few rows of the same columns
 * @param generator present for a table of a TPC benchmark, which has no SQL and chooses its own
 *     indexes
 */
public record Table(
    String name,
    String location,
    List<View> views,
    int fragmentRows,
    List<Index> indexes,
    @Nullable String appended,
    @Nullable String deleted,
    @Nullable String floor,
    @Nullable Generator generator)
    implements Serializable {
  static final List<String> DIRECTIVES =
      List.of(
          "fragment_rows",
          "bitmap",
          "btree",
          "label_list",
          "append",
          "delete",
          "floor",
          "existing");

  /** All rows of a table as Spark SQL, those that will be appended or deleted included. */
  public record View(String name, String sql) implements Serializable {}

  /** An index of the kind {@code bitmap}, {@code btree} or {@code label_list}. */
  public record Index(String kind, String column) implements Serializable {}

  /** Where a table of a TPC benchmark comes from. */
  public record Generator(Tpc benchmark, long scale) implements Serializable {}

  public Table {
    views = List.copyOf(views);
    indexes = List.copyOf(indexes);
  }

  /** The location holds a hash of the definition, so a changed table is generated anew. */
  static Table of(Section section, List<View> views, Path folder) {
    List<Index> indexes = new ArrayList<>();
    for (String kind : List.of("bitmap", "btree", "label_list")) {
      section.items(kind).forEach(column -> indexes.add(new Index(kind, column)));
    }
    int fragmentRows = Integer.parseInt(section.text("fragment_rows").orElse("1000000"));
    String definition =
        List.of(views, fragmentRows, indexes, section.lines("append"), section.lines("delete"))
            .toString();
    String hash = UUID.nameUUIDFromBytes(definition.getBytes(UTF_8)).toString().substring(0, 8);
    return new Table(
        section.name(),
        section.text("existing").orElse(folder.resolve(section.name() + "-" + hash).toString()),
        views,
        fragmentRows,
        indexes,
        section.text("append").orElse(null),
        section.text("delete").orElse(null),
        section.text("floor").orElse(null),
        null);
  }

  static Table of(String name, Generator generator, Path folder) {
    String location =
        folder
            .resolve(
                "%s-%d-%s"
                    .formatted(generator.benchmark(), generator.scale(), name)
                    .toLowerCase(Locale.ROOT))
            .toString();
    return new Table(name, location, List.of(), 1_000_000, List.of(), null, null, null, generator);
  }

  /** Whether the query may read this table. */
  public boolean isNamedIn(Query query) {
    return query.variants().stream()
        .anyMatch(Pattern.compile("(?i)\\b" + Pattern.quote(name) + "\\b").asPredicate());
  }

  public String lance() {
    return location + ".lance";
  }

  /** A file, or a folder of them. */
  public String parquet() {
    return location + ".parquet";
  }
}
