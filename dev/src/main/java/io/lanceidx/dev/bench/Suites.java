package io.lanceidx.dev.bench;

import static io.lanceidx.dev.engine.Contender.FLOOR;
import static io.lanceidx.dev.engine.Contender.LANCE_IDX;
import static io.lanceidx.dev.engine.Contender.LANCE_SPARK;

import io.lanceidx.dev.bench.Suite.Sink;
import io.lanceidx.dev.corpus.Twins;
import io.lanceidx.dev.engine.Contender;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The queries of the main benchmark. */
final class Suites {
  /** One language more frequent than German and one less, so that German gives the median. */
  static final String[] GERMAN = {"'de'", "'zh'", "'es'"};

  private static final String[] ENGLISH = {"'en'", "'zh'", "'de'"};

  private Suites() {}

  static Suite ten(Twins corpus) {
    return new Suite(
        "The ten queries",
        corpus,
        Sink.COLLECT,
        EnumSet.allOf(Contender.class),
        List.of(
            Query.of("1", "SELECT COUNT(*) FROM t"),
            Query.of("2", "SELECT COUNT(*) FROM t WHERE lang = ?", GERMAN),
            Query.of(
                "3",
                "SELECT COUNT(*) FROM t"
                    + " WHERE lang IN ('en',?,'fr') AND split = 'train' AND score >= 80",
                GERMAN),
            Query.of("4", "SELECT COUNT(lang) FROM t WHERE split <> 'test'"),
            Query.of("5", "SELECT COUNT(DISTINCT label) FROM t"),
            Query.of("6", "SELECT COUNT(*), COUNT(DISTINCT source) FROM t WHERE lang = ?", GERMAN),
            Query.of("7", "SELECT COUNT(DISTINCT user_id) FROM t WHERE split = 'test'"),
            Query.of("8", "SELECT source, COUNT(*) FROM t WHERE split = 'train' GROUP BY source"),
            Query.of("9", "SELECT lang, COUNT(DISTINCT label) FROM t GROUP BY lang"),
            Query.of(
                "10",
                "SELECT MIN(score), MAX(score), SUM(score) FROM t"
                    + " WHERE lang = ? AND day >= DATE '2024-07-01'",
                ENGLISH)));
  }

  static Suite rows(Twins corpus) {
    return new Suite(
        "SELECT of rows",
        corpus,
        Sink.NOOP,
        Set.of(LANCE_IDX, LANCE_SPARK),
        List.of(
            Query.of("R1", "SELECT * FROM t WHERE label = ?", "7", "8", "9"),
            Query.of("R2", "SELECT id, source, score FROM t WHERE lang = ?", GERMAN),
            Query.of("R3", "SELECT id, score FROM t")));
  }

  static Suite flights(Twins flights) {
    return new Suite(
        "Flights",
        flights,
        Sink.COLLECT,
        EnumSet.complementOf(EnumSet.of(FLOOR)),
        List.of(
            Query.of("F1", "SELECT COUNT(*), COUNT(DISTINCT origin) FROM t"),
            Query.of(
                "F2",
                "SELECT COUNT(*), COUNT(DISTINCT destination) FROM t WHERE origin = ?",
                "'SFO'",
                "'LAX'",
                "'SEA'"),
            Query.of(
                "F3",
                "SELECT COUNT(*), COUNT(DISTINCT origin) FROM t"
                    + " WHERE delay >= 60 AND destination <> ?",
                "'ORD'",
                "'DFW'",
                "'ATL'")));
  }
}
