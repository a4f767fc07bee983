package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.verify.Verdict;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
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
 * @param verdicts for the fragments whose column it was compared with
 */
record Findings(
    long rows,
    long wrongRows,
    @Nullable String damage,
    @Nullable String unsupported,
    Map<Fragment, Verdict> verdicts)
    implements Serializable {
  static final Findings NONE = new Findings(0, 0, null, null, Map.of());

  static Findings of(Map<Fragment, Verdict> verdicts) {
    return new Findings(
        verdicts.keySet().stream().mapToLong(Fragment::liveRows).sum(),
        verdicts.values().stream().mapToLong(verdict -> verdict.wrong().getLongCardinality()).sum(),
        null,
        null,
        verdicts);
  }

  /** Throws for a read that failed, which shows nothing about the index. */
  static Findings of(UnusableFileException problem, String index, TableVersion table) {
    if (problem instanceof FailedReadException) {
      throw new LanceIdxException(
          "Can't check index '%s' of Lance table %s: %s. Nothing was changed. Check access to the store, and try again."
              .formatted(index, table, problem.getMessage()));
    }
    return problem instanceof DamagedFileException
        ? new Findings(0, 0, problem.getMessage(), null, Map.of())
        : new Findings(0, 0, null, problem.getMessage(), Map.of());
  }

  Findings plus(Findings other) {
    Map<Fragment, Verdict> all = new HashMap<>(verdicts);
    all.putAll(other.verdicts);
    return new Findings(
        rows + other.rows,
        wrongRows + other.wrongRows,
        damage == null ? other.damage : damage,
        unsupported == null ? other.unsupported : unsupported,
        all);
  }

  /** Why queries can't use the index, with the cure. */
  Optional<String> problem() {
    return damage != null || wrongRows > 0
        ? Optional.of(
            Objects.requireNonNullElse(damage, "it is stale") + "; rebuild it with create_index")
        : Optional.ofNullable(unsupported);
  }
}
