package io.lanceidx.spark.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.lance.arrow.ArrowValues;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.testing.ArrowRows;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.ColumnValues;
import io.lanceidx.core.value.Value;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.DriverScan;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.testing.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Holds a table to its models: as the connector reads it, and as the other tool does. */
record Checks(Lake lake, String name, OtherTool tool) {
  Path path() {
    return lake.path(name);
  }

  /** Through the connector's own scan, without the time that a job takes. */
  void reads(Model model, String option, String value) {
    LanceTable table = LanceTable.open(Options.of(Map.of(option, value)).at(path().toString()));
    Scan scan = table.newScanBuilder(CaseInsensitiveStringMap.empty()).build();
    List<Object> rows = new ArrayList<>();
    ((DriverScan) scan)
        .readHere(() -> {}, row -> rows.add(Model.fromCatalyst(row, scan.readSchema())));
    model.assertIs(option + " " + value, scan.readSchema(), rows);
  }

  /** One query that any index on these columns serves. */
  void aggregates(Model model) {
    Map<String, Long> counts =
        model.rows().values().stream()
            .filter(
                row ->
                    (Long) row.get("id") > 20
                        && row.get("tags") instanceof List<?> tags
                        && tags.contains("t1"))
            .collect(
                Collectors.groupingBy(row -> String.valueOf(row.get("c")), Collectors.counting()));
    assertThat(
            lake.rows(
                "SELECT c, COUNT(*) FROM `%s` WHERE id > 20 AND array_contains(tags, 't1') GROUP BY c"
                    .formatted(name)))
        .isEqualTo(
            counts.entrySet().stream()
                .map(group -> group.getKey() + " " + group.getValue())
                .sorted()
                .toList());
  }

  static String columnFor(String indexKind) {
    return switch (indexKind) {
      case "bitmap" -> "c";
      case "btree", "zonemap" -> "id";
      case "label_list" -> "tags";
      case "fts", "fm", "ngram" -> "text";
      default -> "vec";
    };
  }

  /** What is wrong with the tool's search of that kind, if anything is. */
  Optional<String> searchFault(Model model, String indexKind) {
    Predicate<Map<String, Object>> hasWord = row -> row.get("text").toString().startsWith("wordb");
    try {
      return switch (indexKind) {
        case "bitmap" ->
            differs(
                search("where", "c = 1"),
                model.idsWhere(row -> Long.valueOf(1).equals(row.get("c"))));
        case "btree", "zonemap" ->
            differs(search("where", "id > 150"), model.idsWhere(row -> (Long) row.get("id") > 150));
        case "label_list" ->
            differs(
                search("where", "array_has_any(tags, ['t1'])"),
                model.idsWhere(
                    row -> row.get("tags") instanceof List<?> tags && tags.contains("t1")));
        case "fts" -> differs(search("words", "wordb"), model.idsWhere(hasWord));
        case "fm", "ngram" ->
            differs(search("where", "contains(text, 'wordb')"), model.idsWhere(hasWord));
        default ->
            Stream.of(
                    model.rows().firstEntry(),
                    model.rows().ceilingEntry(3L),
                    model.rows().lastEntry())
                .filter(Objects::nonNull)
                .filter(
                    row ->
                        Collections.frequency(
                                search("near", row.getValue().get("vec")), row.getKey())
                            != 1)
                .findAny()
                .map(row -> "it misses or repeats row " + row.getKey());
      };
    } catch (OtherTool.Failure failure) {
      return Optional.of(failure.getMessage());
    }
  }

  private List<Long> search(String how, Object what) {
    List<Long> ids = new ArrayList<>();
    tool.ask("search", path(), how, what).forEach(id -> ids.add(id.asLong()));
    return ids.stream().sorted().toList();
  }

  private static Optional<String> differs(List<Long> found, List<Long> expected) {
    return found.equals(expected)
        ? Optional.empty()
        : Optional.of("it finds " + found + ", not " + expected);
  }

  void toolAgrees(Model model) throws IOException {
    List<Field> plain =
        model.columns().stream().filter(column -> !ArrowTypes.isBlob(column)).toList();
    Path folder = Files.createDirectory(TestTables.newPath("dump"));
    tool.ask(
        "dump",
        path(),
        "columns",
        plain.stream().map(column -> "`" + column.getName() + "`").toList(),
        "folder",
        folder);
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files.flatMap(Checks::rowsIn).toList())
          .containsExactlyInAnyOrderElementsOf(
              model.rows().values().stream()
                  .collect(Collectors.groupingBy(row -> (Long) row.get("id") / 64))
                  .values()
                  .stream()
                  .flatMap(rows -> rowsIn(ArrowRows.file(new Schema(plain), rows)))
                  .toList());
    }
    for (Field column : model.columns().stream().filter(ArrowTypes::isBlob).toList()) {
      List<Long> ids =
          model
              .idsWhere(row -> row.get(column.getName()) instanceof String blob && !blob.isEmpty())
              .stream()
              .filter(id -> id % 7 == 0)
              .toList();
      JsonNode found = tool.ask("blobs", path(), "column", column.getName(), "ids", ids);
      if (!found.isNull()) {
        assertThat(found)
            .extracting(JsonNode::asText)
            .isEqualTo(ids.stream().map(id -> model.rows().get(id).get(column.getName())).toList());
      }
    }
  }

  private static Stream<List<Value>> rowsIn(Path file) {
    try (ArrowFileReader reader =
        new ArrowFileReader(Files.newByteChannel(file), LanceRuntime.allocator())) {
      List<List<Value>> rows = new ArrayList<>();
      while (reader.loadNextBatch()) {
        List<ColumnValues> columns =
            reader.getVectorSchemaRoot().getFieldVectors().stream()
                .map(vector -> ArrowValues.of(vector, reader))
                .toList();
        IntStream.range(0, reader.getVectorSchemaRoot().getRowCount())
            .forEach(row -> rows.add(columns.stream().map(column -> column.get(row)).toList()));
      }
      return rows.stream();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
