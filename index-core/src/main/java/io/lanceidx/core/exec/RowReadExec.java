package io.lanceidx.core.exec;

import io.lanceidx.core.aggregate.ColumnUse;
import io.lanceidx.core.mask.FragmentMasks;
import io.lanceidx.core.plan.FragmentPushdownPlan;
import io.lanceidx.core.query.Reuse;
import io.lanceidx.core.query.RowQuery;
import io.lanceidx.core.query.TopRows;
import io.lanceidx.core.task.ReadContext;
import io.lanceidx.core.value.Batch;
import io.lanceidx.core.value.BatchStream;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Reads the rows that a filter selects. The filter is evaluated as it is for aggregates, verified
 * indexes included, and only then are the columns read, at the rows that passed.
 */
public final class RowReadExec implements BatchStream {
  private final BatchStream batches;
  private long left;

  /**
   * The caller keeps the context, and closes it after this.
   *
   * @param batchRows empty to size batches by the width of the rows
   */
  public RowReadExec(
      RowQuery query,
      List<FragmentPushdownPlan> plans,
      OptionalInt batchRows,
      ReadContext context) {
    TopRows top = query.top();
    // A sort key is read more than once, and so is kept as an aggregate's columns are.
    FragmentGrouper groups =
        new FragmentGrouper(
            plans,
            ColumnUse.of(query),
            query.decidingColumns(),
            top == null ? query.reuse() : Reuse.LIKELY,
            context);

    this.left = query.limit();
    this.batches =
        BatchStream.concat(
            new Iterator<>() {
              @Override
              public boolean hasNext() {
                return groups.hasNext();
              }

              @Override
              public BatchStream next() {
                FragmentGroup group = groups.next();
                FragmentMasks rows = group.rowsWhere(query.filter());
                return new SelectedRows(group, query, batchRows, context)
                    .read(top == null ? rows : new TopRowSelection(group, top).among(rows));
              }
            });
  }

  @Override
  public Optional<Batch> next() {
    Optional<Batch> batch = left > 0 ? batches.next() : Optional.empty();
    if (batch.isEmpty()) {
      return batch;
    }
    int size = (int) Math.min(left, batch.get().size());
    left -= size;
    return Optional.of(new Batch(size, batch.get().columns()));
  }

  @Override
  public void close() {
    batches.close();
  }
}
