package io.lanceidx.core.query;

/**
 * Whether later queries are likely to want a query's stored columns, so that they are worth keeping
 * decoded.
 */
public enum Reuse {
  LIKELY,
  UNLIKELY
}
