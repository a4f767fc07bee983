package io.lanceidx.spark.execution;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.query.AggregateQuery;
import io.lanceidx.core.query.Dimension;
import io.lanceidx.core.query.Filter;
import io.lanceidx.core.query.FilterSimplifier;
import io.lanceidx.core.query.ValueTest;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.read.AggregatePushdown;
import io.lanceidx.spark.read.AggregateScan;
import io.lanceidx.spark.translate.Conditions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;

/**
 * An aggregate query whose filter waits for the rows of dimensions and the values of subqueries.
 * Two that look alike may get different ones, and so are never equal.
 */
public final class LateQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  // Spark's generated code can carry a plan to executors, which use none of this.
  private final transient AggregatePushdown planned;
  private final transient Conditions conditions;
  private final transient List<DimensionKeys> joins;
  private final transient List<Expression> tests;
  private final String description;

  /**
   * The query's late tests are numbered through both lists.
   *
   * @param joins those that add columns come first, so that a position here is one among the
   *     query's dimensions too
   * @param tests each has a {@code BoundReference} in place of a subquery, with that subquery's
   *     position
   */
  public LateQuery(
      AggregatePushdown planned,
      Conditions conditions,
      List<DimensionKeys> joins,
      List<Expression> tests) {
    this.planned = planned;
    this.conditions = conditions;
    this.joins = List.copyOf(joins);
    this.tests = List.copyOf(tests);
    this.description =
        planned.read().snapshot().table().location()
            + " "
            + new AggregateScan(planned).description();
  }

  public AggregatePushdown planned() {
    return planned;
  }

  /** The scan, planned again with the real constants. They are in Catalyst's form. */
  AggregateScan bind(InternalRow scalars, List<List<InternalRow>> rows) {
    List<Dimension> dimensions =
        IntStream.range(0, joins.size())
            .mapToObj(at -> joins.get(at).dimensionOf(rows.get(at)))
            .toList();
    AggregateQuery query = planned.query();
    List<Filter> bound = new ArrayList<>();
    for (Filter conjunct : requireNonNull(query.filter()).conjuncts()) {
      if (!(conjunct instanceof ValueTest.Late late)) {
        bound.add(conjunct);
      } else if (late.input() < joins.size()) {
        bound.addAll(joins.get(late.input()).filterBy(dimensions.get(late.input())));
      } else {
        Expression test =
            Catalyst.replace(
                tests.get(late.input() - joins.size()),
                part ->
                    part instanceof BoundReference
                        ? Optional.of(new Literal(part.eval(scalars), part.dataType()))
                        : Optional.empty());
        bound.add(conditions.translate(Catalyst.foldConstants(test)).toOptional().orElseThrow());
      }
    }
    int addingColumns = (int) joins.stream().filter(join -> join.kind().addsColumns()).count();
    return new AggregateScan(
        planned.replanned(
            new AggregateQuery(
                FilterSimplifier.where(bound).orElse(null),
                query.groupings(),
                query.answer(),
                dimensions.subList(0, addingColumns))));
  }

  @Override
  public String toString() {
    return description;
  }
}
