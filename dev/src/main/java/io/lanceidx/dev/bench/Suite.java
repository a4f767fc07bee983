package io.lanceidx.dev.bench;

import io.lanceidx.dev.corpus.Twins;
import io.lanceidx.dev.engine.Contender;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/** Queries on one table, and the contenders that take part. */
record Suite(String title, Twins table, Sink sink, Set<Contender> contenders, List<Query> queries)
    implements Serializable {
  /** Where the rows of a timed run go. */
  enum Sink {
    COLLECT,
    /** Too many to collect: they are dropped, and an untimed checksum is the answer. */
    NOOP
  }

  Suite {
    contenders = Set.copyOf(contenders);
    queries = List.copyOf(queries);
  }

  List<String> labels() {
    return queries.stream().map(Query::label).toList();
  }
}
