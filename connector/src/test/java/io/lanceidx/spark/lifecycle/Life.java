package io.lanceidx.spark.lifecycle;

import static io.lanceidx.spark.lifecycle.Shape.pick;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.testing.ArrowRows;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.value.StorageHints;
import io.lanceidx.spark.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** One table's random life, and what each of its versions, tags and branches must hold. */
final class Life {
  /**
   * The changes that may be refused, each for a table that the docs name. Any other error fails the
   * test.
   */
  private static final Pattern REFUSALS =
      Pattern.compile(
          "which is not written|holds a NULL struct|find the old values|is a packed struct|store no other column|pointing at the rows' old places|can't store a NULL struct|needs file format 2\\.2|would erase index|writer flags|on Spark 3\\.5, float16");

  private static final List<String> ODD_NAMES = List.of("t", "a_b", "x-1.y", "T2");

  private final Random random;
  private final OtherTool tool;
  private final Lake lake = Lake.create();
  private final Checks checks;
  private final String table;
  private final Shape shape;
  private final List<String> steps = new ArrayList<>();
  private final NavigableMap<Long, Model> versions = new TreeMap<>();
  private final Map<String, Long> tags = new HashMap<>();
  private final Map<String, Model> branches = new HashMap<>();

  /** By column, the kind of the tool's index, as long as the tool itself has not spoiled it. */
  private final Map<String, String> searched = new HashMap<>();

  /** The same for each version that a step has ended with. */
  private final Map<Long, Map<String, String>> soundSearches = new HashMap<>();

  private final Map<String, Integer> landed;
  private Model model;
  private long nextId;
  private boolean hasSettings;

  /** It counts its steps that take effect in {@code landed}. */
  Life(long seed, OtherTool tool, Map<String, Integer> landed, UnaryOperator<Shape> shaped) {
    this.random = new Random(seed * 7919);
    this.tool = tool;
    this.landed = landed;
    this.checks = new Checks(lake, pick(random, ODD_NAMES), tool);
    this.table = "`" + checks.name() + "`";
    this.shape = shaped.apply(Shape.draw(random, tool.formats()));
    this.model = new Model(shape.columns(), new TreeMap<>());
  }

  /** Every kind of change that the connector makes is among these. */
  private List<Runnable> changes() {
    return List.of(
        () -> ours("insert", this::insert),
        () -> ours("insert", this::insert),
        () -> ours("delete", this::delete),
        () -> ours("update", this::update),
        () -> ours("merge", this::merge),
        () -> ours("backfill", this::backfill),
        () -> ours("replace where", this::replaceWhere),
        () -> ours("batch", this::batchTwice),
        () -> ours("restore", () -> restore(pick(random, List.copyOf(versions.keySet())))),
        () ->
            ours(
                "describe",
                () ->
                    lake.run(
                        "ALTER TABLE %s ALTER COLUMN c COMMENT 'c'".formatted(table),
                        "COMMENT ON TABLE %s IS 'id'".formatted(table))),
        () -> ours("compact", () -> lake.upkeep().compact(table)),
        () -> ours("purge", () -> lake.upkeep().compact(table, true)),
        () -> ours("refresh", () -> lake.upkeep().refreshIndexes(table)),
        () -> ours("verify", () -> lake.upkeep().verifyIndexes(table)),
        () ->
            ours(
                "index",
                () ->
                    lake.upkeep()
                        .createIndex(table, pick(random, List.of("c", "id", "tags", "c, tags")))),
        () -> ours("expire", this::expire),
        () -> ours("tag", this::tag),
        () -> ours("add column", this::addColumn),
        () -> ours("drop column", () -> alter(null)),
        () ->
            ours(
                "rename column",
                () -> alter(pick(random, List.of("r", "R s", "ü")) + steps.size())),
        this::rareChange,
        () -> theirs("append", this::append),
        () -> theirs("append", this::append),
        () -> theirs("upsert", this::upsert),
        () ->
            theirs(
                "delete",
                () -> {
                  int every = 2 + random.nextInt(5);
                  tool.ask("delete", checks.path(), "where", "id % " + every + " = 1");
                  model = model.where(id -> id % every != 1);
                }),
        () -> theirs("index", this::index),
        () -> theirs("optimize", this::optimize),
        () -> theirs("branch", this::branch),
        () -> theirs("tag", () -> tool.ask("tag", checks.path(), "name", tagLatest())));
  }

  private void rareChange() {
    switch (random.nextInt(4)) {
      case 0 -> ours("replace", this::replace);
      case 1 ->
          ours(
              "overwrite",
              () -> {
                lake.run(
                    "INSERT OVERWRITE %s SELECT * FROM %1$s WHERE id %% 3 > 0".formatted(table));
                model = model.where(id -> id % 3 > 0);
              });
      case 2 ->
          ours(
              "truncate",
              () -> {
                lake.run("TRUNCATE TABLE " + table);
                model = model.where(id -> false);
                searched.remove("vec"); // Lance drops a vector index that covers no row.
              });
      default ->
          ours(
              "drop index",
              () ->
                  lake.latest(checks.name()).segments().stream()
                      .min(Comparator.comparing(IndexSegment::name))
                      .ifPresent(
                          index -> {
                            lake.upkeep().dropIndex(table, index.name());
                            searched.remove(index.column().orElseThrow().root());
                          }));
    }
  }

  void live(int length) throws IOException {
    begin();
    theirs("index", this::index);
    theirs("index", this::index);
    theirs("append", this::append);
    while (steps.size() < length) {
      pick(random, changes()).run();
    }
    end();
  }

  /** Each change of rows in turn, under an index of the tool's on each searched column. */
  void changeSearchedRows() throws IOException {
    begin();
    Stream.of("bitmap", "btree", "label_list", "fts", "ivf_flat")
        .filter(tool.indexKinds()::contains)
        .forEach(kind -> theirs("index", () -> index(kind)));
    long indexed = versions.lastKey();
    for (Runnable change :
        List.<Runnable>of(
            this::update,
            this::merge,
            this::replaceWhere,
            this::batchTwice,
            () -> backfill("c"),
            () -> backfill("tags"),
            () -> backfill("vec"),
            () -> restore(indexed))) {
      ours("change", change);
      ours("refresh", () -> lake.upkeep().refreshIndexes(table));
    }
    ours("merge", this::merge);
    ours("purge", () -> lake.upkeep().compact(table, true));
    assertThat(searched).hasSizeGreaterThanOrEqualTo(3);
    assertThat(steps).noneMatch(step -> step.contains("refused"));
    end();
  }

  private void begin() throws IOException {
    Files.createDirectories(lake.root());
    List<Map<String, Object>> first = newRows(300, !shape.format().equals("2.0"));
    tool.ask(
        "create",
        checks.path(),
        "file",
        ArrowRows.file(new Schema(model.columns()), first),
        "format",
        shape.format(),
        "stable",
        shape.stableRowIds());
    model = model.with(first);
    noteVersions();
  }

  private void end() throws IOException {
    steps.add("the end");
    Dataset<Row> all = lake.spark().table(table);
    model.assertIs(
        "SELECT *",
        all.schema(),
        Stream.of(all.queryExecution().executedPlan().executeCollect())
            .map(row -> Model.fromCatalyst(row, all.schema()))
            .toList());
    checks.toolAgrees(model);
  }

  private void ours(String step, Runnable change) {
    steps.add(step);
    settings(true);
    long before = versions.lastKey();
    try {
      change.run();
      landed.merge(step, 1, Integer::sum);
    } catch (Exception refusal) { // Scala throws checked ones undeclared.
      if (!REFUSALS.matcher(String.valueOf(refusal.getMessage())).find()) {
        throw refusal;
      }
      steps.add(steps.remove(steps.size() - 1) + " (refused)");
      assertThat(lake.version(checks.name())).as("the version after a refusal").isEqualTo(before);
    }
    checkAll();
    searched
        .values()
        .forEach(
            kind ->
                assertThat(checks.searchFault(model, kind)).as("the search of " + kind).isEmpty());
    soundSearches.put(versions.lastKey(), Map.copyOf(searched));
  }

  /**
   * The tool's own faults are not ours: a search that it has spoiled is no longer held to the
   * model.
   */
  private void theirs(String step, Runnable change) {
    steps.add("their " + step);
    settings(false);
    try {
      change.run();
      landed.merge("their " + step, 1, Integer::sum);
    } catch (OtherTool.Failure failure) {
      steps.add(steps.remove(steps.size() - 1) + " (" + failure.getMessage() + ")");
    }
    checkAll();
    searched.values().removeIf(kind -> checks.searchFault(model, kind).isPresent());
    soundSearches.put(versions.lastKey(), Map.copyOf(searched));
  }

  /** They are in force for our changes alone, since the other tool does what they say. */
  private void settings(boolean wanted) {
    if (wanted != hasSettings && !shape.settings().isEmpty()) {
      Map<String, String> settings = new HashMap<>(shape.settings());
      settings.replaceAll((name, value) -> wanted ? value : null);
      new TableBuilder(checks.path()).set(settings);
      hasSettings = wanted;
      noteVersions();
    }
  }

  private void noteVersions() {
    long latest = lake.version(checks.name());
    LongStream.rangeClosed(versions.isEmpty() ? 1 : versions.lastKey() + 1, latest)
        .forEach(version -> versions.put(version, model));
  }

  private void checkAll() {
    noteVersions();
    versions.forEach((version, expected) -> checks.reads(expected, "version", version.toString()));
    tags.forEach((tag, version) -> checks.reads(versions.get(version), "tag", tag));
    branches.forEach((branch, expected) -> checks.reads(expected, "branch", branch));
    checks.aggregates(model);
  }

  private List<Map<String, Object>> newRows(int count, boolean nullStructs) {
    int batch = random.nextInt(3);
    List<Map<String, Object>> rows =
        Stream.generate(() -> Shape.row(random, model.columns(), nextId++, batch, nullStructs))
            .limit(count)
            .toList();
    for (Field column : model.columns()) {
      // lance-core writes no NULL blob in file format 2.2.
      if (tool instanceof LanceCoreTool
          && ArrowTypes.isBlob(column)
          && !column.getChildren().isEmpty()) {
        rows.forEach(row -> row.putIfAbsent(column.getName(), "ten"));
      }
    }
    return rows;
  }

  private boolean keepsNullStructs() {
    AtomicBoolean keeps = new AtomicBoolean();
    new TableBuilder(checks.path())
        .change(dataset -> keeps.set(!dataset.getLanceFileFormatVersion().equals("2.0")));
    return keeps.get();
  }

  private Dataset<Row> frameOf(List<Map<String, Object>> rows) {
    StructType schema = lake.spark().table(table).schema();
    return lake.spark().createDataFrame(Model.toSpark(rows, schema), schema);
  }

  private void insert() {
    List<Map<String, Object>> rows = newRows(1 + random.nextInt(120), keepsNullStructs());
    frameOf(rows).write().insertInto(table);
    model = model.with(rows);
  }

  private void batchTwice() {
    List<Map<String, Object>> rows = newRows(10, keepsNullStructs());
    for (int attempt = 0; attempt < 2; attempt++) {
      frameOf(rows)
          .write()
          .option("txnAppId", "life")
          .option("txnVersion", steps.size())
          .insertInto(table);
    }
    model = model.with(rows);
  }

  /** New values for some ids, which the table may have. */
  private List<Map<String, Object>> rowsAnew() {
    boolean nullStructs = keepsNullStructs();
    return random
        .longs(20, 0, nextId)
        .distinct()
        .mapToObj(id -> Shape.row(random, model.columns(), id, 0, nullStructs))
        .toList();
  }

  private void update() {
    lake.run("UPDATE %s SET c = 1, text = 'wordb anew' WHERE id %% 7 = 3".formatted(table));
    noteMovedRows();
    model =
        model
            .setting("c", row -> (Long) row.get("id") % 7 == 3 ? (Object) 1L : row.get("c"))
            .setting("text", row -> (Long) row.get("id") % 7 == 3 ? "wordb anew" : row.get("text"));
  }

  private void merge() {
    List<Map<String, Object>> rows = rowsAnew();
    lake.upkeep().upsert(table, frameOf(rows), List.of("id"));
    noteMovedRows();
    model = model.with(rows);
  }

  /**
   * pylance 0.38 finds a row that kept its stable id both in its vector or full-text index and in
   * the new fragment, whoever has updated it.
   */
  private void noteMovedRows() {
    if (shape.stableRowIds() && tool.indexKinds().contains("ngram")) {
      searched.keySet().removeAll(List.of("vec", "text"));
    }
  }

  /** Any column but the key. */
  private void backfill() {
    backfill(pick(random, model.columns().subList(1, model.columns().size())).getName());
  }

  /** The column gets, in every row, the value of a new row. */
  private void backfill(String column) {
    steps.add(steps.remove(steps.size() - 1) + " " + column);
    boolean nullStructs = keepsNullStructs();
    Map<Long, Map<String, Object>> values = new HashMap<>();
    model
        .rows()
        .keySet()
        .forEach(id -> values.put(id, Shape.row(random, model.columns(), id, 0, nullStructs)));
    frameOf(List.copyOf(values.values())).createOrReplaceTempView("anew");
    lake.run(
        "UPDATE %s t SET `%s` = (SELECT first(`%2$s`) FROM anew WHERE anew.id = t.id)"
            .formatted(table, column));
    model = model.setting(column, row -> values.get((Long) row.get("id")).get(column));
  }

  private void replaceWhere() {
    List<Map<String, Object>> rows = newRows(20, keepsNullStructs());
    frameOf(rows)
        .write()
        .mode("overwrite")
        .option("replaceWhere", "id % 4 = 1 OR id >= " + (nextId - 20))
        .insertInto(table);
    model = model.where(id -> id % 4 != 1).with(rows);
  }

  /** The tool's searches are held to the model only where it had not spoiled them by then. */
  private void restore(long version) {
    steps.add(steps.remove(steps.size() - 1) + " " + version);
    lake.upkeep().restore(table, version);
    model = versions.get(version);
    searched.clear();
    searched.putAll(soundSearches.getOrDefault(version, Map.of()));
    hasSettings =
        lake.latest(checks.name()).properties().containsKey("lance.auto_cleanup.interval");
  }

  private void delete() {
    long from = random.nextLong(nextId);
    lake.run("DELETE FROM %s WHERE id BETWEEN %d AND %d".formatted(table, from, from + 60));
    model = model.where(id -> id < from || id > from + 60);
  }

  /** The copy has Spark's types, and no indexes. */
  private void replace() {
    String format = tool.formats().contains("2.2") ? "" : "OPTIONS (file_format_version '2.1')";
    lake.run("CREATE OR REPLACE TABLE %s %s AS SELECT * FROM %1$s".formatted(table, format));
    model = new Model(storedColumns(), model.rows());
    searched.clear();
  }

  private List<Field> storedColumns() {
    List<Field> columns = new ArrayList<>();
    new TableBuilder(checks.path())
        .change(dataset -> columns.addAll(dataset.getSchema().getFields()));
    columns.replaceAll(
        column ->
            ArrowTypes.isJson(column)
                ? Shape.marked(
                    Field.nullable(column.getName(), TableBuilder.STRING),
                    StorageHints.EXTENSION,
                    StorageHints.JSON)
                : column);
    return columns;
  }

  private void addColumn() {
    String type =
        pick(
            random,
            List.of(
                "INT",
                "STRING",
                "DECIMAL(12, 3)",
                "ARRAY<STRING>",
                "STRUCT<p: INT, q: STRING>",
                "MAP<INT, STRING>"));
    lake.run("ALTER TABLE %s ADD COLUMN `new %d` %s".formatted(table, steps.size(), type));
    model = model.adding(storedColumns().get(model.columns().size()));
  }

  /** A null name drops the column or field. */
  private void alter(String name) {
    List<List<String>> paths = new ArrayList<>();
    for (Field column : model.columns().subList(Shape.SEARCHED.size(), model.columns().size())) {
      paths.add(List.of(column.getName()));
      if (column.getType() instanceof ArrowType.Struct
          && !ArrowTypes.isBlob(column)
          && column.getChildren().size() > 1) {
        column
            .getChildren()
            .forEach(field -> paths.add(List.of(column.getName(), field.getName())));
      }
    }
    if (!paths.isEmpty()) {
      List<String> path = pick(random, paths);
      String quoted = "`" + String.join("`.`", path) + "`";
      lake.run(
          "ALTER TABLE "
              + table
              + (name == null
                  ? " DROP COLUMN " + quoted
                  : " RENAME COLUMN %s TO `%s`".formatted(quoted, name)));
      model = model.renaming(path, name);
    }
  }

  private void tag() {
    if (!tags.isEmpty() && random.nextBoolean()) {
      String oldest = Collections.min(tags.keySet());
      lake.upkeep().dropTag(table, oldest);
      tags.remove(oldest);
    } else {
      lake.upkeep().createTag(table, tagLatest());
    }
  }

  private String tagLatest() {
    String name = pick(random, List.of("v", "A.b-", "_")) + steps.size();
    tags.put(name, versions.lastKey());
    return name;
  }

  /** Those that a branch starts from stay too, so the model need not be without them. */
  private void expire() {
    List<Row> history = lake.upkeep().history(table).collectAsList();
    Row cut = pick(random, history);
    lake.upkeep().expireVersions(table, cut.getTimestamp(1).toInstant());
    versions.keySet().removeIf(version -> version < cut.getLong(0) && !tags.containsValue(version));
    assertThat(lake.upkeep().history(table).count())
        .isBetween((long) versions.size(), (long) versions.size() + branches.size());
  }

  private void append() {
    List<Map<String, Object>> rows = newRows(1 + random.nextInt(120), keepsNullStructs());
    List<Field> shuffled = new ArrayList<>(model.columns());
    Collections.shuffle(shuffled, random);
    tool.ask("append", checks.path(), "file", ArrowRows.file(new Schema(shuffled), rows));
    model = model.with(rows);
  }

  private void upsert() {
    if (rewritesSoundly()) {
      List<Map<String, Object>> rows = rowsAnew();
      tool.ask("upsert", checks.path(), "file", ArrowRows.file(new Schema(model.columns()), rows));
      model = model.with(rows);
    }
  }

  private void optimize() {
    if (rewritesSoundly()) {
      tool.ask("optimize", checks.path());
    }
  }

  /** Lance's own rewrites change blobs and dictionaries. */
  private boolean rewritesSoundly() {
    return model.columns().stream()
        .noneMatch(column -> ArrowTypes.isBlob(column) || column.getDictionary() != null);
  }

  private void index() {
    index(pick(random, tool.indexKinds()));
  }

  private void index(String kind) {
    steps.add(steps.remove(steps.size() - 1) + " " + kind);
    tool.ask("index", checks.path(), "column", Checks.columnFor(kind), "kind", kind);
    searched.put(Checks.columnFor(kind), kind);
    landed.merge("their " + kind, 1, Integer::sum);
  }

  private void branch() {
    String name = pick(random, List.of("b", "team/b", "B.-")) + steps.size();
    tool.ask("branch", checks.path(), "name", name, "where", "id % 5 = 0");
    branches.put(name, model.where(id -> id % 5 != 0));
  }

  @Override
  public String toString() {
    return shape + ": " + String.join("; ", steps);
  }
}
