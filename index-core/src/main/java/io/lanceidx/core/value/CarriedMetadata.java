package io.lanceidx.core.value;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The metadata that other tools keep in a table's schema and fields, as it travels with the columns
 * through a query and into a copy. Like {@link StorageHints}, it is a part of a column's Spark
 * metadata.
 *
 * <p>An entry can be a rule that names columns, such as LanceDB's {@code embedding_functions}. It
 * then reaches a copy only if all those columns do.
 */
public final class CarriedMetadata {
  /** The key of a field's comment, in Lance's metadata and in Spark's. */
  public static final String COMMENT = "comment";

  private static final String OF_FIELD = "lance.field.";

  /** The hint that carries it. */
  public static final String COMMENT_HINT = OF_FIELD + COMMENT;

  private static final String OF_SCHEMA = "lance.schema.";

  /** After an entry's key: the names of the columns that it needs. */
  private static final String NEEDS = "`needs";

  /** No name of a column that can be written holds this. */
  private static final String SEPARATOR = "`";

  /** An entry of the schema travels with so many of its columns that the copies stay below this. */
  private static final int MOST_CHARACTERS = 1 << 20;

  /** These say how a field is stored, which a copy decides anew. */
  private static final Pattern OF_STORAGE =
      Pattern.compile("ARROW:.*|packed|lance:.*|lance-schema:.*|lance-encoding:(?!compression).*");

  /** These only describe columns, and whoever reads them gets along without one. */
  private static final Pattern DESCRIPTIVE =
      Pattern.compile(
          "(?i)pandas|huggingface|comment|description|doc|ARROW:.*|PARQUET:.*|lance[:-].*|packed|org\\.apache\\.spark\\..*|computed_column(\\.kind)?");

  private static final Pattern JSON_KEY = Pattern.compile("\"\\w++\"\\s*+:");

  private CarriedMetadata() {}

  /** Whether an entry may be a rule that would break without the column or field. */
  public static boolean dependsOn(String key, String value, String name) {
    return !DESCRIPTIVE.matcher(key).matches()
        && names(key.equals("embedding_functions") ? withoutJsonKeys(value) : value, name);
  }

  private static String withoutJsonKeys(String text) {
    return JSON_KEY.matcher(text).replaceAll(":");
  }

  /** As a whole word, or as JSON may spell it. */
  private static boolean names(String text, String name) {
    String escaped =
        name.chars()
            .mapToObj(
                c ->
                    c > 127
                        ? "\\u%04x".formatted(c)
                        : c == '"' || c == '\\' ? "\\" + (char) c : String.valueOf((char) c))
            .collect(joining());
    return !name.isEmpty()
        && (holdsWord(text, name) || (!escaped.equals(name) && holdsWord(text, escaped)));
  }

  private static boolean holdsWord(String text, String word) {
    IntPredicate isInWord =
        at ->
            at >= 0
                && at < text.length()
                && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_');
    return IntStream.iterate(text.indexOf(word), at -> at >= 0, at -> text.indexOf(word, at + 1))
        .anyMatch(at -> !isInWord.test(at - 1) && !isInWord.test(at + word.length()));
  }

  /** The hints that carry a field's own metadata. */
  public static Map<String, String> hintsFor(Map<String, String> fieldMetadata) {
    Map<String, String> hints = new HashMap<>();
    fieldMetadata.forEach(
        (key, value) -> {
          if (!OF_STORAGE.matcher(key).matches()) {
            hints.put(OF_FIELD + key, value);
          }
        });
    return hints;
  }

  /**
   * The columns, with the schema's entries added to their hints, and with what each entry needs.
   */
  public static ColumnType.Struct onColumns(
      ColumnType.Struct table, Map<String, String> schemaMetadata) {
    List<String> names = table.fields().stream().map(ColumnType.Field::name).toList();
    Map<String, Map<String, String>> hints = new HashMap<>();
    for (ColumnType.Field column : table.fields()) {
      Map<String, String> own = new HashMap<>(column.hints());
      StorageHints.withPrefix(column.hints(), OF_FIELD)
          .forEach(
              (key, value) ->
                  addNeeds(
                      own,
                      OF_FIELD + key,
                      names.stream()
                          .filter(
                              name -> !name.equals(column.name()) && dependsOn(key, value, name))
                          .toList()));
      hints.put(column.name(), own);
    }
    schemaMetadata.forEach(
        (key, value) -> {
          String text = withoutJsonKeys(value);
          // LanceDB's own entries know the columns by their positions.
          List<String> named =
              names.stream()
                  .filter(name -> key.startsWith("lancedb::") || names(text, name))
                  .toList();
          (named.isEmpty() ? names : named)
              .stream()
                  .filter(any -> !OF_STORAGE.matcher(key).matches())
                  .limit(Math.max(1, MOST_CHARACTERS / (value.length() + 1)))
                  .map(hints::get)
                  .forEach(
                      own -> {
                        own.put(OF_SCHEMA + key, value);
                        addNeeds(
                            own,
                            OF_SCHEMA + key,
                            key.matches("comment|description|doc") ? List.of() : named);
                      });
        });
    return new ColumnType.Struct(
        table.fields().stream()
            .map(
                column ->
                    new ColumnType.Field(
                        column.name(), column.type(), requireNonNull(hints.get(column.name()))))
            .toList());
  }

  private static void addNeeds(Map<String, String> hints, String key, List<String> columns) {
    if (!columns.isEmpty()) {
      hints.put(key + NEEDS, String.join(SEPARATOR, columns).intern());
    }
  }

  /** The metadata for a field with these hints, in a table with these columns. */
  public static Map<String, String> ofField(Map<String, String> hints, Set<String> columns) {
    return satisfied(StorageHints.withPrefix(hints, OF_FIELD), columns);
  }

  /** The entries for the schema that one column brings. */
  public static Map<String, String> ofSchema(Map<String, String> hints, Set<String> columns) {
    return satisfied(StorageHints.withPrefix(hints, OF_SCHEMA), columns);
  }

  /** Keys that are the same up to their first dot are one rule, and stay or go together. */
  private static Map<String, String> satisfied(Map<String, String> entries, Set<String> columns) {
    Set<String> broken =
        entries.entrySet().stream()
            .filter(
                entry ->
                    entry.getKey().endsWith(NEEDS)
                        && !columns.containsAll(List.of(entry.getValue().split(SEPARATOR, -1))))
            .map(entry -> ruleOf(entry.getKey()))
            .collect(Collectors.toSet());
    entries.keySet().removeIf(key -> key.endsWith(NEEDS) || broken.contains(ruleOf(key)));
    return entries;
  }

  private static String ruleOf(String key) {
    return key.replaceFirst("[.`].*", "");
  }
}
