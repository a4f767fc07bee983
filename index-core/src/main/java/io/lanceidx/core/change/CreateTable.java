package io.lanceidx.core.change;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import java.util.Map;

/** Makes a table, unless another writer has made it first. */
public record CreateTable(WriteTarget target, StagedFragments rows, Map<String, String> properties)
    implements Change {
  /** There is a table already, and it is as it was. */
  public static final class TableExists extends LanceIdxException {
    private static final long serialVersionUID = 1L;

    TableExists(TableLocation table) {
      super("Lance table %s already exists: another writer has just made it.".formatted(table));
    }
  }

  @Override
  public TableLocation table() {
    return target.location();
  }

  @Override
  public Operation planOn(Head latest) {
    throw new TableExists(table());
  }

  @Override
  public Operation planOnNothing() {
    return new ReplaceTable(target, rows, properties).planOnNothing();
  }

  @Override
  public void discard() {
    rows.discard(table());
  }
}
