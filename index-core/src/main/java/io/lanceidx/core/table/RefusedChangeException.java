package io.lanceidx.core.table;

import io.lanceidx.core.LanceIdxException;

/** A change was not made, because it could not be shown to be safe. The table is as it was. */
public class RefusedChangeException extends LanceIdxException {
  private static final long serialVersionUID = 1L;

  public RefusedChangeException(TableLocation table, String reason) {
    super("Can't change Lance table %s: %s.".formatted(table, reason));
  }
}
