package io.lanceidx.spark.lifecycle;

import com.fasterxml.jackson.databind.JsonNode;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.testing.TableBuilder;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** lance-core's own calls, as any Java program would make them. */
final class LanceCoreTool implements OtherTool {
  @Override
  public List<String> formats() {
    return List.of("2.0", "2.1", "2.2");
  }

  @Override
  public List<String> indexKinds() {
    return List.of("bitmap", "btree", "label_list", "zonemap");
  }

  @Override
  public JsonNode answer(JsonNode request) {
    Function<String, String> text = name -> request.get(name).asText();
    TableBuilder table = new TableBuilder(Path.of(text.apply("table")));
    List<Long> ids = new ArrayList<>();
    try {
      switch (text.apply("do")) {
        case "create" ->
            TableBuilder.create(
                table.path(),
                text.apply("format"),
                request.get("stable").asBoolean(),
                Path.of(text.apply("file")));
        case "append" -> table.append(Path.of(text.apply("file")));
        case "upsert" -> table.upsert("id", Path.of(text.apply("file")));
        case "delete" -> table.delete(text.apply("where"));
        case "index" ->
            Map.<String, Consumer<String>>of(
                    "bitmap",
                    table::bitmap,
                    "btree",
                    table::btree,
                    "label_list",
                    table::labelList,
                    "zonemap",
                    table::zoneMap)
                .get(text.apply("kind"))
                .accept(text.apply("column"));
        case "optimize" -> table.compact(1 << 20).optimizeIndexes();
        case "tag" -> table.tag(text.apply("name"));
        case "branch" -> branch(table.path(), text.apply("name"), text.apply("where"));
        case "search" ->
            scan(
                table,
                new ScanOptions.Builder().columns(List.of("id")).filter(text.apply("where")),
                batches -> {
                  BigIntVector found = (BigIntVector) batches.getVectorSchemaRoot().getVector(0);
                  IntStream.range(0, found.getValueCount()).forEach(row -> ids.add(found.get(row)));
                });
        case "dump" -> dump(table, request.get("columns"), Path.of(text.apply("folder")));
        default -> {
          return JSON.nullNode(); // The connector reads its blobs through the same calls.
        }
      }
    } catch (Exception error) { // Native code throws IOException without declaring it.
      throw new Failure(error.toString());
    }
    return JSON.valueToTree(ids);
  }

  /** Through a URI, which the branch's manifest then records. */
  private static void branch(Path table, String name, String where) {
    try (Dataset main =
            Dataset.open()
                .allocator(LanceRuntime.allocator())
                .uri(table.toUri().toString().replaceFirst("/$", ""))
                .build();
        Dataset branch = main.createBranch(name, Ref.ofMain(main.version()))) {
      branch.delete(where);
    }
  }

  private static void dump(TableBuilder table, JsonNode columns, Path folder) {
    List<String> names = new ArrayList<>();
    columns.forEach(name -> names.add(name.asText()));
    AtomicInteger number = new AtomicInteger();
    scan(
        table,
        new ScanOptions.Builder().columns(names),
        batches -> {
          try (ArrowFileWriter file =
              new ArrowFileWriter(
                  batches.getVectorSchemaRoot(),
                  batches,
                  Channels.newChannel(
                      Files.newOutputStream(
                          folder.resolve(number.getAndIncrement() + ".arrow"))))) {
            file.writeBatch();
          }
        });
  }

  private interface Visitor {
    void visit(ArrowReader batch) throws IOException;
  }

  private static void scan(TableBuilder table, ScanOptions.Builder options, Visitor visitor) {
    table.change(
        dataset -> {
          try (LanceScanner scanner = dataset.newScan(options.build());
              ArrowReader batches = scanner.scanBatches()) {
            while (batches.loadNextBatch()) {
              visitor.visit(batches);
            }
          } catch (Exception error) {
            throw new IllegalStateException(error);
          }
        });
  }
}
