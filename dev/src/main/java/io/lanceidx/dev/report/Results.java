package io.lanceidx.dev.report;

import io.lanceidx.dev.engine.Contender;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The runs of one benchmark, in the contenders' order. */
public record Results(List<Run> runs) {
  public Results {
    runs = runs.stream().sorted(Comparator.comparing(Run::contender)).toList();
  }

  public Optional<Measurement> of(Contender contender, String query) {
    return runs.stream()
        .filter(run -> run.contender() == contender)
        .findFirst()
        .flatMap(run -> run.of(query));
  }

  /** The runs that measured every one of the queries. */
  public List<Run> covering(List<String> queries) {
    return runs.stream()
        .filter(run -> queries.stream().allMatch(query -> run.of(query).isPresent()))
        .toList();
  }
}
