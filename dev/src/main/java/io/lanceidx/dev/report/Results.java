package io.lanceidx.dev.report;

import io.lanceidx.dev.engine.Contender;
import java.util.List;
import java.util.Optional;

/**
 * What one workload's contenders measured. Every run holds the same queries in the same order.
 *
 * @param conditions sentences on the settings and the machine
 * @param failed the contenders that ended without a run
 */
public record Results(String title, String conditions, List<Run> runs, List<Contender> failed) {
  public Results {
    runs = List.copyOf(runs);
    failed = List.copyOf(failed);
  }

  Optional<Run> of(Contender contender) {
    return runs.stream().filter(run -> run.contender() == contender).findFirst();
  }
}
