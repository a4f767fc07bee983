package io.lanceidx.core.storage;

/** How given columns find the table's by name. */
public enum NameRule {
  EXACT,
  IGNORING_CASE
}
