package io.lanceidx.dev.workload;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.Peers;
import io.lanceidx.dev.tables.Tpc;
import io.lanceidx.dev.workload.Table.View;
import io.lanceidx.dev.workload.Workload.Sink;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads workloads in the format that dev/workloads/README.md describes.
 *
 * @param workloads the folder that holds a folder for each workload
 * @param tableFolder where generated tables are kept
 */
public record WorkloadReader(Path workloads, Path tableFolder) {
  private static final List<String> TABLES_HEADER = List.of("include", "rows", "tpc");
  private static final List<String> QUERIES_HEADER =
      List.of("title", "heap", "conf", "contenders", "sink");
  private static final Pattern ROWS = Pattern.compile("([1-9]\\d{0,8})([km]?)");

  /** A count such as 50M, 500k or 1200. */
  public static long rowCount(String text) {
    Matcher matcher = ROWS.matcher(text.toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      throw new DevException("'" + text + "' is no number of rows. Write it like 50M or 500k.");
    }
    long unit =
        switch (matcher.group(2)) {
          case "m" -> 1_000_000;
          case "k" -> 1_000;
          default -> 1;
        };
    return Long.parseLong(matcher.group(1)) * unit;
  }

  public List<String> names() throws IOException {
    try (Stream<Path> folders = Files.list(workloads).filter(Files::isDirectory)) {
      return folders.map(folder -> folder.getFileName().toString()).sorted().toList();
    }
  }

  /** Whether a workload's tables come from the archive of real flights. */
  public boolean needsFlights(String name) throws IOException {
    return tableSections(name).toString().contains("${flights}");
  }

  /** Reads a workload. The given rows replace its own, unless its size is fixed. */
  public Workload read(String name, OptionalLong chosenRows) throws IOException {
    List<Section> tables = tableSections(name);
    long rows = tables.get(0).text("rows").map(own -> chosenRows.orElse(rowCount(own))).orElse(0L);
    List<Section> sections =
        Section.read(file(name, "queries.sql"), "query", QUERIES_HEADER, Query.DIRECTIVES);
    Section header = sections.get(0);
    Optional<Tpc> tpc =
        tables.get(0).text("tpc").map(benchmark -> Tpc.valueOf(benchmark.toUpperCase(Locale.ROOT)));
    List<Query> queries =
        tpc.isPresent()
            ? sparksQueries(tpc.get())
            : sections.stream().skip(1).map(Query::of).toList();
    List<Table> all =
        tpc.map(
                benchmark ->
                    benchmark.tables().stream()
                        .map(
                            table ->
                                Table.of(table, new Table.Generator(benchmark, rows), tableFolder))
                        .toList())
            .orElseGet(() -> tablesOf(tables.subList(1, tables.size()), rows));
    if (queries.isEmpty()
        || queries.stream().map(Query::name).distinct().count() < queries.size()) {
      throw new DevException(name + " needs queries, each under a '-- @query NAME' of its own.");
    }
    Map<String, String> settings = new HashMap<>();
    for (String line : header.lines("conf")) {
      String[] setting = line.split("=", 2);
      settings.put(setting[0], setting.length == 2 ? setting[1] : "");
    }
    return new Workload(
        Placeholders.fill(header.text("title").orElse(name), Map.of("rows", Long.toString(rows))),
        tpc.isPresent() ? 0 : rows,
        header.text("heap").orElse("8g"),
        settings,
        header.items("contenders"),
        Sink.valueOf(header.text("sink").orElse("collect").toUpperCase(Locale.ROOT)),
        all.stream().filter(table -> queries.stream().anyMatch(table::isNamedIn)).toList(),
        queries);
  }

  /** They lie in the jar of Spark's own tests, one file each. */
  private static List<Query> sparksQueries(Tpc benchmark) throws IOException {
    List<Query> queries = new ArrayList<>();
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(Peers.classPath("tpc-queries")));
        Stream<Path> files = Files.list(jar.getPath(benchmark.name().toLowerCase(Locale.ROOT)))) {
      for (Path file : files.toList()) {
        queries.add(
            new Query(
                file.getFileName().toString().replaceAll("^q|\\.sql$", ""),
                List.of(Files.readString(file))));
      }
    }
    queries.sort(
        Comparator.comparing((Query query) -> Integer.valueOf(query.name().replaceAll("\\D", "")))
            .thenComparing(Query::name));
    return queries;
  }

  private List<Table> tablesOf(List<Section> sections, long rows) {
    String flights = Folders.flightsIn(tableFolder).resolve("flights").toString();
    List<View> views = new ArrayList<>();
    List<Table> tables = new ArrayList<>();
    for (Section written : sections) {
      Section section = written.filled(Map.of("rows", Long.toString(rows), "flights", flights));
      views.add(new View(section.name(), section.sql()));
      tables.add(Table.of(section, views, tableFolder));
    }
    return tables;
  }

  /** The header and the tables, after those of an included workload, which they may amend. */
  private List<Section> tableSections(String name) throws IOException {
    List<Section> own =
        Section.read(file(name, "tables.sql"), "table", TABLES_HEADER, Table.DIRECTIVES);
    Map<String, Section> byName = new LinkedHashMap<>();
    for (String included : own.get(0).items("include")) {
      tableSections(included).forEach(section -> byName.put(section.name(), section));
    }
    own.forEach(section -> byName.merge(section.name(), section, Section::amendedBy));
    return List.copyOf(byName.values());
  }

  private Path file(String workload, String name) throws IOException {
    Path file = workloads.resolve(workload).resolve(name);
    if (!Files.isRegularFile(file)) {
      throw new DevException("There is no " + file + ". The workloads are " + names() + ".");
    }
    return file;
  }
}
