package io.lanceidx.core.plan;

import io.lanceidx.core.cost.CheckDepth;
import io.lanceidx.core.cost.Kernel;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexBinding;
import java.io.Serializable;

/** How a task is to use one index segment. The planner chooses, and the operator only executes. */
public record IndexAccess(IndexBinding binding, Kernel kernel, CheckDepth check)
    implements Serializable {
  public Column column() {
    return binding.column();
  }

  @Override
  public String toString() {
    return "%s by %s (%s)".formatted(binding.name(), kernel, check);
  }
}
