package io.lanceidx.spark.rule.transfer;

import io.lanceidx.core.cost.Estimate;
import io.lanceidx.core.cost.JoinCosts;
import io.lanceidx.core.exec.Census;
import io.lanceidx.core.exec.CensusTaker;
import io.lanceidx.core.exec.JoinKeys;
import io.lanceidx.core.table.Column;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.Join;

/**
 * One equality of a join, in one direction: the keys of the tables on one side can narrow those on
 * the other.
 */
final class KeyPath {
  /** What else the join needs the sending side for. */
  enum Role {
    GIVES_COLUMNS,
    /**
     * It is one table that gives no column but its key, and only repeats rows if it has a key
     * twice.
     */
    ONLY_MATCHES,
    /** It is one table, on the right of a semi join. */
    ONLY_TESTS
  }

  private final Join join;
  private final List<LanceInput> senders;
  private final Lineage from;
  private final Lineage to;
  private final Role role;

  /**
   * How often other joins had narrowed the senders: when this path was last looked at, and when
   * keys last took it.
   */
  private long looked = -1;

  private long sent = -1;
  private long rowsSent = Long.MAX_VALUE;

  /** Whether it cost too much because the senders' rows had yet to be found. */
  private boolean awaitsCount;

  private boolean exact;
  private boolean unique;

  KeyPath(Join join, Lineage from, Lineage to, Role role) {
    this.join = join;
    this.senders = from.sources().stream().map(source -> (LanceInput) source.table()).toList();
    this.from = from;
    this.to = to;
    this.role = role;
  }

  /**
   * Whether the senders may have fewer keys than when it was last looked at. What came back by the
   * same join is no news to its other side.
   */
  boolean isDue() {
    return narrowings() != looked || (awaitsCount && areCounted());
  }

  private boolean areCounted() {
    return senders.stream().allMatch(sender -> sender.census().filter(Census::isTaken).isPresent());
  }

  private long narrowings() {
    return senders.stream().mapToLong(sender -> sender.narrowingsBesides(join)).sum();
  }

  long rows() {
    return senders.stream().mapToLong(LanceInput::mostRows).sum();
  }

  /** Whether just the rows that have a match are left on the other side. */
  boolean leavesOnlyMatches() {
    return exact && sent == narrowings();
  }

  /** Whether they have one each. */
  boolean leavesSingleMatches() {
    return leavesOnlyMatches() && unique;
  }

  /** Sends the keys, if that pays. */
  void follow(CensusTaker taker) {
    looked = narrowings();
    awaitsCount = false;
    List<CensusTaker.KeyColumn> columns = new ArrayList<>();
    for (int source = 0; source < senders.size(); source++) {
      Column key = senders.get(source).keyOf(from.sources().get(source).column()).orElseThrow();
      senders
          .get(source)
          .census()
          .ifPresent(rows -> columns.add(new CensusTaker.KeyColumn(rows, key)));
    }
    boolean filtered = senders.stream().anyMatch(LanceInput::isFiltered);
    if (!filtered && role == Role.GIVES_COLUMNS && !hasFewerKeys()) {
      return;
    }
    if (columns.size() < senders.size()
        || to.targets().stream()
            .anyMatch(
                target -> target.table() instanceof ForeignInput other && !other.takesKeys())) {
      senders.forEach(LanceInput::leaveFilterToSpark);
    } else if (!pays(columns)) {
      awaitsCount = !areCounted();
    } else if (!send(columns, taker)) {
      senders.forEach(LanceInput::leaveFilterToSpark);
    }
  }

  private boolean hasFewerKeys() {
    return to.targets().stream()
        .anyMatch(
            target ->
                2.0 * (double) rows() < target.table().values()
                    && rows() < target.table().likelyKeys(target.column()) / 2);
  }

  private boolean pays(List<CensusTaker.KeyColumn> columns) {
    Estimate finding =
        columns.stream()
            .map(key -> key.rows().cost(List.of(key.column())))
            .reduce(Estimate.NONE, Estimate::plus);
    double values = to.targets().stream().mapToDouble(target -> target.table().values()).sum();
    return role == Role.GIVES_COLUMNS
        ? JoinCosts.paysToSendKeys(finding, values)
        : JoinCosts.paysToReplaceJoin(finding, values);
  }

  /** False if the keys are of use, but can't be had or taken now. */
  private boolean send(List<CensusTaker.KeyColumn> columns, CensusTaker taker) {
    if (!columns.stream().allMatch(key -> taker.take(key.rows()))) {
      return false;
    }
    boolean narrows =
        rows() <= rowsSent / 2
            && (JoinCosts.narrows(rows(), senders.stream().mapToLong(LanceInput::allRows).sum())
                || hasFewerKeys());
    if (!narrows && role == Role.GIVES_COLUMNS) {
      return true;
    }
    JoinKeys keys = taker.keysOf(columns).orElse(null);
    if (keys == null) {
      return false;
    }
    boolean replacesJoin =
        role == Role.ONLY_TESTS ? keys.areExact() : role == Role.ONLY_MATCHES && keys.areUnique();
    if (!replacesJoin
        && (!narrows
            || to.targets().stream().allMatch(target -> target.table().hasAbout(keys.size())))) {
      return true;
    }
    boolean taken = true;
    for (Lineage.TableColumn target : to.targets()) {
      taken &= target.table().narrow(target.column(), keys, join);
    }
    sent = looked;
    rowsSent = rows();
    exact = taken && to.isWhole() && keys.areExact();
    unique = keys.areUnique();
    return taken;
  }
}
