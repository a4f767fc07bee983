package io.lanceidx.spark.rule.transfer;

import io.lanceidx.core.exec.Census;
import io.lanceidx.core.exec.CensusTaker;
import io.lanceidx.core.exec.JoinKeys;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.FilterSimplifier;
import io.lanceidx.core.table.Column;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.read.JoinedRows;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import io.lanceidx.spark.translate.Conditions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/** A Lance table below a join, with its own filter and the keys that other tables have sent it. */
final class LanceInput implements JoinInput {
  private final DataSourceV2Relation relation;
  private final LanceTable table;
  private final TableRead read;
  private final Conditions conditions;
  private final CensusTaker taker;
  private final List<Expression> own;
  private final int width;

  /** Those of its own conjuncts that the driver may apply. */
  private final List<Filter> translated = new ArrayList<>();

  private final List<Filter> received = new ArrayList<>();

  /** The join that each of those came by. */
  private final List<Object> senders = new ArrayList<>();

  private @Nullable Census census;
  private boolean filterStays;

  /** {@code width} is the number of its columns that the query uses. */
  LanceInput(
      DataSourceV2Relation relation,
      TableRead read,
      List<Expression> own,
      int width,
      CensusTaker taker) {
    this.relation = relation;
    this.table = (LanceTable) relation.table();
    this.read = read;
    this.conditions = new Conditions(relation, read.columns());
    this.taker = taker;
    this.own = own;
    this.width = width;
    own.forEach(
        test ->
            conditions
                .translate(test)
                .toOptional()
                .filter(filter -> !filter.runsUsersCode() && read.planner().testsWell(filter))
                .ifPresent(translated::add));
    if (read.allowsDriver(read.filterWith(translated))) {
      census = read.census().where(read.filters()).where(translated);
    }
    for (Expression test : own) {
      if (test instanceof EqualTo equal
          && equal.left() instanceof Attribute column
          && keyOf(column).isPresent()) {
        SubqueryKeys.of(equal.right(), taker).ifPresent(keys -> narrow(column, keys, test));
      }
    }
  }

  /** Empty unless equal values are equal in their bytes too. */
  Optional<Column> keyOf(Attribute column) {
    return conditions
        .columnOf(column)
        .filter(key -> key.type().isOrdered() && !key.type().isFloating());
  }

  /** Empty if the options keep the driver from reading. */
  Optional<Census> census() {
    return Optional.ofNullable(census);
  }

  /** Whether the census has just the rows that pass its filter. */
  boolean isCountedExactly() {
    return translated.size() == own.size();
  }

  /** Spark adds an IS NOT NULL for each key, which drops few rows. */
  boolean isFiltered() {
    return Stream.of(read.filters(), translated, received)
        .flatMap(List::stream)
        .flatMap(filter -> filter.conjuncts().stream())
        .anyMatch(test -> !FilterSimplifier.isNotNullTest(test));
  }

  long allRows() {
    return read.snapshot().liveRows();
  }

  long mostRows() {
    return census == null ? allRows() : census.mostRows();
  }

  /** How often joins other than this one have narrowed it. */
  @SuppressWarnings("ReferenceEquality")
  long narrowingsBesides(Object join) {
    return senders.stream().filter(sender -> sender != join).count();
  }

  /** For where its keys can't be sent while the query is planned. */
  void leaveFilterToSpark() {
    filterStays = true;
  }

  @Override
  public boolean hasAbout(int keys) {
    return Math.abs(keys - allRows()) <= allRows() / 10;
  }

  @Override
  public double values() {
    return (double) mostRows() * Math.max(1, width);
  }

  @Override
  public long likelyKeys(Attribute column) {
    return Math.min(mostRows(), read.planner().likelyValues(keyOf(column).orElseThrow()));
  }

  @Override
  public boolean narrow(Attribute column, JoinKeys keys, Object join) {
    Filter test = keys.testOf(keyOf(column).orElseThrow());
    received.add(test);
    senders.add(join);
    census = census == null ? null : census.where(List.of(test));
    return true;
  }

  /**
   * Its own conjuncts move into the table all or none, because one that may throw must see only the
   * rows that the others keep.
   */
  @Override
  public LogicalPlan toPlan() {
    boolean moves = isCountedExactly() && !filterStays;
    List<Filter> conjuncts =
        Stream.of(read.filters(), received, moves ? translated : List.<Filter>of())
            .flatMap(List::stream)
            .flatMap(filter -> filter.conjuncts().stream())
            .distinct()
            .toList();
    LogicalPlan narrowed =
        PlanCopies.withTable(
            relation,
            table.joining(read.snapshot(), conjuncts, new JoinedRows(census, taker, filterStays)));
    return Catalyst.filtered(narrowed, moves ? List.of() : own);
  }
}
