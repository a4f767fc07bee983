package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.TableVersion;
import java.io.Serializable;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What reading an index, or a part of it, has shown.
 *
 * @param rows how many live rows were checked
 * @param wrongRows how many of them it lists wrongly
 * @param damage what is wrong with its files, if anything
 * @param unsupported why it can't be checked although it may be sound
 */
record Findings(long rows, long wrongRows, @Nullable String damage, @Nullable String unsupported)
    implements Serializable {
  static final Findings NONE = new Findings(0, 0, null, null);

  /** Throws for a read that failed, which shows nothing about the index. */
  static Findings of(UnusableFileException problem, String index, TableVersion table) {
    if (problem instanceof FailedReadException) {
      throw new LanceIdxException(
          "Can't check index '%s' of Lance table %s: %s. Nothing was changed. Check access to the store, and try again."
              .formatted(index, table, problem.getMessage()));
    }
    return problem instanceof DamagedFileException
        ? new Findings(0, 0, problem.getMessage(), null)
        : new Findings(0, 0, null, problem.getMessage());
  }

  Findings plus(Findings other) {
    return new Findings(
        rows + other.rows,
        wrongRows + other.wrongRows,
        damage == null ? other.damage : damage,
        unsupported == null ? other.unsupported : unsupported);
  }

  /** Why queries can't use the index, with the cure. */
  Optional<String> problem() {
    return damage != null || wrongRows > 0
        ? Optional.of(
            Objects.requireNonNullElse(damage, "it is stale") + "; rebuild it with create_index")
        : Optional.ofNullable(unsupported);
  }
}
