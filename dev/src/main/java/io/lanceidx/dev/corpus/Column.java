package io.lanceidx.dev.corpus;

import java.io.Serializable;

/** A generated column and the index that it gets. */
record Column(String name, Values values, Index index) implements Serializable {
  enum Index {
    NONE,
    BITMAP,
    BTREE
  }

  static Column bitmap(String name, Values values) {
    return new Column(name, values, Index.BITMAP);
  }
}
