package io.lanceidx.spark.upkeep;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What reading an index, or a part of it, has shown.
 *
 * @param rows how many live rows were checked
 * @param wrongRows how many of them it lists wrongly
 * @param damage why its files can't be read, if they can't
 */
record Findings(long rows, long wrongRows, @Nullable String damage) implements Serializable {
  static final Findings NONE = new Findings(0, 0, null);

  Findings plus(Findings other) {
    return new Findings(
        rows + other.rows, wrongRows + other.wrongRows, damage == null ? other.damage : damage);
  }

  boolean isSound() {
    return wrongRows == 0 && damage == null;
  }
}
