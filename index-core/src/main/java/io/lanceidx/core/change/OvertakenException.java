package io.lanceidx.core.change;

import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;

/**
 * Another writer has changed what some work had read. Nothing of the work stays, so it can start
 * over.
 */
public class OvertakenException extends RefusedChangeException {
  private static final long serialVersionUID = 1L;

  OvertakenException(TableLocation table, String reason) {
    super(table, reason);
  }
}
