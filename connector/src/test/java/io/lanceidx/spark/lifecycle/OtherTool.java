package io.lanceidx.spark.lifecycle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Another Lance tool at work on one table. Rows travel as Arrow files. The requests are {@code
 * create}, {@code append}, {@code upsert}, {@code delete}, {@code index}, {@code optimize}, {@code
 * tag}, {@code branch}, {@code search}, {@code dump} and {@code blobs}.
 */
interface OtherTool extends AutoCloseable {
  ObjectMapper JSON = new ObjectMapper();

  /** The tool has refused a request, or failed at it. */
  final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }

  List<String> formats();

  List<String> indexKinds();

  JsonNode answer(JsonNode request);

  /** The arguments are pairs of a name and its value. */
  default JsonNode ask(String request, Path table, Object... arguments) {
    Map<String, Object> all = new HashMap<>(Map.of("do", request, "table", table.toString()));
    for (int name = 0; name < arguments.length; name += 2) {
      all.put(
          (String) arguments[name],
          arguments[name + 1] instanceof Path file ? file.toString() : arguments[name + 1]);
    }
    return answer(JSON.valueToTree(all));
  }

  @Override
  default void close() {}

  /** lance-core, and the tools that {@code .ci/install} installs if the environment names them. */
  static List<String> installed() {
    return Stream.of(
            "lance-core",
            System.getenv("LANCE_IDX_PYLANCE") == null ? null : "pylance",
            System.getenv("LANCE_IDX_LANCEDB") == null ? null : "LanceDB")
        .filter(Objects::nonNull)
        .toList();
  }

  static OtherTool start(String name) throws IOException {
    return switch (name) {
      case "pylance" ->
          new ScriptTool(
              System.getenv("LANCE_IDX_PYLANCE"),
              "pylance_tool.py",
              List.of("2.0", "2.1"),
              List.of("bitmap", "btree", "label_list", "zonemap", "ngram", "fts", "ivf_flat"));
      case "LanceDB" ->
          new ScriptTool(
              System.getenv("LANCE_IDX_LANCEDB"),
              "lancedb_tool.js",
              List.of("2.0", "2.1", "2.2"),
              List.of(
                  "bitmap",
                  "btree",
                  "label_list",
                  "fts",
                  "fm",
                  "ivf_flat",
                  "ivf_pq",
                  "ivf_rq",
                  "hnsw_pq",
                  "hnsw_sq"));
      default -> new LanceCoreTool();
    };
  }
}
