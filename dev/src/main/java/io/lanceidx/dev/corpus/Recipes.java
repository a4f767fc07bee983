package io.lanceidx.dev.corpus;

import io.lanceidx.dev.corpus.Values.Cycle;
import io.lanceidx.dev.corpus.Values.RisingDay;
import io.lanceidx.dev.corpus.Values.Uniform;
import io.lanceidx.dev.corpus.Values.Weighted;
import io.lanceidx.dev.corpus.Values.WithNulls;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The tables of the demo and the benchmarks. */
public final class Recipes {
  public static final int WIDE_COLUMNS = 200;

  private static final int MILLION = 1_000_000;
  private static final Column ID = new Column("id", new Values.Id(), Column.Index.NONE);
  private static final List<String> LANGUAGES =
      List.of(
          "en", "zh", "de", "es", "fr", "ja", "ru", "pt", "it", "nl", "pl", "tr", "ko", "ar", "sv",
          "cs", "vi", "id", "fi", "hi");

  private Recipes() {}

  /** The benchmark corpus: a million rows a fragment, a bitmap index on every column but id. */
  public static Recipe corpus(long rows) {
    return new Recipe("corpus-" + rows, documents(rows), rows, 0, MILLION);
  }

  /** The corpus's columns, with a last fragment that no index covers. */
  public static Recipe demo() {
    return new Recipe("demo", documents(4_050_000), 4 * MILLION, 50_000, MILLION);
  }

  /** The corpus's columns in 10,000 fragments of 100 rows, each with a deletion file. */
  public static Recipe smallFragments() {
    return new Recipe("small-fragments", documents(MILLION), MILLION, 0, 100);
  }

  /** Indexed columns c0 to c199 of ten values each, from 0% to 49% NULL. */
  public static Recipe wide() {
    List<Column> columns = new ArrayList<>(List.of(ID));
    for (int i = 0; i < WIDE_COLUMNS; i++) {
      Values values = new WithNulls(2L * i + 1, i % 50 / 100.0, new Uniform(2L * i + 2, 10));
      columns.add(Column.bitmap("c" + i, values));
    }
    return new Recipe("wide", columns, 2 * MILLION, 0, MILLION);
  }

  /** 10,000,001 values in twice as many rows, under each kind of index. None loses both rows. */
  public static Recipe manyValues() {
    Cycle values = new Cycle(10 * MILLION + 1);
    List<Column> columns =
        List.of(
            ID,
            new Column("in_btree", values, Column.Index.BTREE),
            Column.bitmap("in_bitmap", values));
    return new Recipe("many-values", columns, 2L * values.count(), 0, MILLION);
  }

  private static List<Column> documents(long rows) {
    List<String> sources = IntStream.range(0, 200).mapToObj(i -> "source-" + i).toList();
    return List.of(
        ID,
        Column.bitmap("lang", new WithNulls(1, 0.03, Weighted.zipf(2, LANGUAGES))),
        Column.bitmap("source", Weighted.zipf(3, sources)),
        Column.bitmap(
            "split", new Weighted(4, List.of("train", "valid", "test"), List.of(0.9, 0.05, 0.05))),
        Column.bitmap("label", new Uniform(5, 1_000)),
        Column.bitmap("score", new Uniform(6, 101)),
        Column.bitmap("user_id", new Uniform(7, 100_000)),
        Column.bitmap("day", new RisingDay(rows)));
  }
}
