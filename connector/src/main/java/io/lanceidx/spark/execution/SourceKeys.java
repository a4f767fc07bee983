package io.lanceidx.spark.execution;

import io.lanceidx.core.change.Rivals;
import io.lanceidx.core.exec.Census;
import io.lanceidx.core.exec.CensusTaker;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.spark.read.TableRead;
import java.util.List;

/**
 * The keys of a statement's source, once its {@link KeyedJoin} has run. Until then, any row may be
 * a rival.
 */
public final class SourceKeys implements Rivals {
  private volatile Rivals known = Rivals.ALL;

  /** The table's rows that can have a match are among those of the filter. */
  void are(Filter filter, TableRead read) {
    known =
        (latest, arrived) -> {
          Census rows =
              new Census(read.engine(), latest.limitedTo(arrived), read.options().planOptions())
                  .where(List.of(filter));
          return !new CensusTaker(read.options().joinCosts()).take(rows) || rows.mostRows() > 0;
        };
  }

  @Override
  public boolean mayBeIn(Snapshot latest, List<Fragment> arrived) {
    return known.mayBeIn(latest, arrived);
  }
}
