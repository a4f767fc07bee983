package io.lanceidx.core.testing;

import static io.lanceidx.core.testing.TableBuilder.column;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.lance.WriteParams;

/**
 * A real table with a random past, and the rows that it should now hold. The columns are {@code id}
 * (unique, never indexed), {@code n} (int), {@code s} (string) and {@code x} (double).
 */
public final class History {
  public static final List<String> COLUMNS = List.of("id", "n", "s", "x");
  public static final List<String> INDEXABLE = COLUMNS.subList(1, COLUMNS.size());

  private static final List<String> STRINGS =
      List.of("", "a", "ab", "abc", "b", "ba", "it's", "Z", "\u00e9", "\ufffd", "\ud83d\ude00");
  private static final double NEGATIVE_NAN = Double.longBitsToDouble(0xfff8_0000_0000_0000L);
  private static final List<Double> DOUBLES =
      List.of(-0.0, 0.0, Double.NaN, NEGATIVE_NAN, -1.5, 0.25, 2.0, Double.POSITIVE_INFINITY);

  private final Random random;
  private final int keys;
  private final int mostRows;
  private final TableBuilder table;
  private final NavigableMap<Long, Object[]> rows = new TreeMap<>();
  private final List<String> steps = new ArrayList<>();
  private final Set<String> suspect = new HashSet<>();
  private final boolean stableRowIds;
  private final Set<String> btrees = new HashSet<>();
  private final Set<String> awaitingRemap = new HashSet<>();
  private long nextId;

  /**
   * An empty table.
   *
   * @param keys about how many distinct values a column gets
   * @param mostRows the most that one step appends
   */
  public History(Random random, WriteParams.Builder params, int keys, int mostRows) {
    this.random = random;
    this.keys = keys;
    this.mostRows = mostRows;
    this.stableRowIds = params.build().getEnableStableRowIds().orElse(false);
    this.table =
        TableBuilder.create(
            TestTables.newPath("t.lance"),
            params,
            column("id", TableBuilder.LONG),
            column("n", TableBuilder.INT),
            column("s", TableBuilder.STRING),
            column("x", TableBuilder.DOUBLE));
    steps.add(stableRowIds ? "stable row ids" : "addresses");
  }

  /** A small table with an index on each column. One in three has stable row ids. */
  public static History indexed(Random random) {
    var params = new WriteParams.Builder().withEnableStableRowIds(random.nextInt(3) == 0);
    History history = new History(random, params, 1 + random.nextInt(40), 400);
    history.append();
    INDEXABLE.forEach(history::index);
    return history;
  }

  public TableBuilder table() {
    return table;
  }

  public Collection<Object[]> rows() {
    return rows.values();
  }

  /** Whether the column's index has been through a step that Lance is known to get wrong. */
  public boolean mayBeStale(String column) {
    return suspect.contains(column);
  }

  /** A value like those that the column holds, or null. */
  public Object value(String column) {
    if (column.equals("id")) {
      return random.nextLong(nextId + 1);
    }
    if (random.nextInt(8) == 0) {
      return null;
    }
    int key = random.nextInt(keys) - keys / 4;
    if (column.equals("n")) {
      return key;
    }
    if (column.equals("s")) {
      return random.nextBoolean() ? pick(STRINGS) : "k" + key;
    }
    return random.nextInt(3) == 0 ? pick(DOUBLES) : (Double) (key / 4.0);
  }

  /** Takes one random step. */
  public void step() {
    switch (random.nextInt(11)) {
      case 0, 1 -> append();
      case 2, 3 -> delete();
      case 4 -> upsert();
      case 5 -> update();
      case 6 -> compact();
      case 7 -> compactDeferringRemap();
      case 8 -> {
        compactDeferringRemap();
        delete();
        compactDeferringRemap();
      }
      case 9 -> index(pick(INDEXABLE));
      default -> optimize();
    }
  }

  public void optimize() {
    steps.add("optimize");
    suspectRewrittenIndexes();
    table.optimizeIndexes();
  }

  public void append() {
    int count = 1 + random.nextInt(mostRows);
    append(count, 1 + count / (1 + random.nextInt(4)));
  }

  public void append(int count, int rowsPerFragment) {
    steps.add("append " + count + " by " + rowsPerFragment);
    table.append(count, rowsPerFragment, row -> put(nextId++));
  }

  public void delete() {
    long from = random.nextLong(nextId);
    long to = from + random.nextLong(nextId / 2 + 1);
    int every = 1 + random.nextInt(5);
    String predicate = "id >= %s AND id <= %s AND id %% %s = 0".formatted(from, to, every);
    steps.add("delete " + predicate);
    table.delete(predicate);
    rows.subMap(from, true, to, true).keySet().removeIf(id -> id % every == 0);
  }

  public void index(String column) {
    boolean bitmap = random.nextBoolean();
    steps.add((bitmap ? "bitmap " : "btree ") + column);
    suspect.remove(column);
    awaitingRemap.remove(column);
    btrees.remove(column);
    if (bitmap) {
      table.bitmap(column);
    } else {
      btrees.add(column);
      table.btree(column);
    }
  }

  public void compactDeferringRemap() {
    if (stableRowIds) {
      compact(); // Their indexes hold no addresses, and so Lance has no remap to defer.
      return;
    }
    int size = mostRows / 4 + random.nextInt(2 * mostRows);
    steps.add("compact to " + size + " deferring the remap");
    awaitingRemap.addAll(btrees); // Lance loses their rows when it next rewrites them.
    table.compactDeferringRemap(size);
  }

  private void compact() {
    int size = mostRows / 4 + random.nextInt(2 * mostRows);
    steps.add("compact to " + size);
    suspectRewrittenIndexes();
    table.compact(size);
  }

  private void suspectRewrittenIndexes() {
    suspect.add("x"); // Lance gives one NaN's rows to the other, if a bitmap has both signs.
    suspect.addAll(awaitingRemap);
  }

  private void upsert() {
    steps.add("upsert");
    suspect.addAll(stableRowIds ? INDEXABLE : List.of());
    nextId += 5;
    table.upsert("id", random.longs(30, 0, nextId).distinct().mapToObj(this::put).toList());
  }

  private void update() {
    String column = pick(INDEXABLE);
    List<Object[]> pairs = new ArrayList<>();
    for (Object[] row : rows.values()) {
      if (random.nextInt(10) == 0) {
        row[COLUMNS.indexOf(column)] = value(column);
        pairs.add(new Object[] {row[0], row[COLUMNS.indexOf(column)]});
      }
    }
    if (!pairs.isEmpty()) {
      steps.add("update " + column);
      suspect.addAll(stableRowIds ? INDEXABLE : List.of(column));
      table.update("id", column, pairs);
    }
  }

  private Object[] put(long id) {
    Object[] row = {id, value("n"), value("s"), value("x")};
    rows.put(id, row);
    return row;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Override
  public String toString() {
    return String.join("; ", steps);
  }
}
