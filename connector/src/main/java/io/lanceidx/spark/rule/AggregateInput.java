package io.lanceidx.spark.rule;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.jspecify.annotations.Nullable;

/**
 * What an aggregate reads: a {@link ScanChain}, perhaps under the {@code Expand} with which ROLLUP,
 * CUBE and GROUPING SETS repeat each row once a set. Without one, there is one set.
 */
final class AggregateInput {
  private final ScanChain chain;
  private final @Nullable Expand expand;

  /** For each input attribute, what it is in each set, in terms of the table's columns. */
  private final Map<ExprId, List<Expression>> sources = new HashMap<>();

  /** The attributes that the aggregate still reads after the rewrite. */
  private final List<Attribute> kept = new ArrayList<>();

  /** The sources of the attributes that are the same in every set. */
  private final Map<ExprId, Expression> constant = new HashMap<>();

  private final Set<ExprId> varying = new HashSet<>();

  private AggregateInput(Aggregate aggregate, @Nullable Expand expand, ScanChain chain) {
    this.chain = chain;
    this.expand = expand;
    List<Attribute> output = Catalyst.list(aggregate.child().output());
    for (int position = 0; position < output.size(); position++) {
      Attribute attribute = output.get(position);
      List<Expression> inSets = inSets(attribute, position).map(chain::inline).toList();
      sources.put(attribute.exprId(), inSets);
      boolean varies = inSets.stream().anyMatch(source -> !source.equals(inSets.get(0)));
      if (varies) {
        varying.add(attribute.exprId());
      } else {
        constant.put(attribute.exprId(), inSets.get(0));
      }
      if (varies
          || aggregate.groupingExpressions().exists(e -> e.references().contains(attribute))) {
        kept.add(attribute);
      }
    }
  }

  static Optional<AggregateInput> of(Aggregate aggregate) {
    Expand expand = aggregate.child() instanceof Expand child ? child : null;
    return ScanChain.of(expand == null ? aggregate.child() : expand.child())
        .filter(chain -> aggregate.groupingExpressions().forall(Expression::deterministic))
        .map(chain -> new AggregateInput(aggregate, expand, chain));
  }

  private Stream<Expression> inSets(Attribute attribute, int position) {
    return expand == null
        ? Stream.of(attribute)
        : Catalyst.list(expand.projections()).stream().map(set -> set.apply(position));
  }

  ScanChain chain() {
    return chain;
  }

  boolean expands() {
    return expand != null;
  }

  /** The attributes that differ from set to set. */
  Set<ExprId> varying() {
    return varying;
  }

  /** An expression on the aggregate's input, as one on the table's and the varying columns. */
  Expression inline(Expression expression) {
    return Catalyst.substitute(expression, constant);
  }

  /** The expressions that the groups are made from. */
  List<Expression> groupSources() {
    return kept.stream().flatMap(attribute -> sourcesOf(attribute).stream()).distinct().toList();
  }

  /** The aggregate's new input: the value counts, and the group sources worked out from them. */
  LogicalPlan over(LogicalPlan counts, UnaryOperator<Expression> fromCounts) {
    List<Attribute> passed = Catalyst.list(counts.output());
    if (expand == null) {
      List<NamedExpression> columns = new ArrayList<>(passed);
      kept.forEach(key -> columns.add(Catalyst.as(fromCounts.apply(sourcesOf(key).get(0)), key)));
      return new Project(Catalyst.seq(columns), counts);
    }
    List<Object> sets = new ArrayList<>();
    for (int set = 0; set < expand.projections().size(); set++) {
      List<Expression> columns = new ArrayList<>(passed);
      for (Attribute key : kept) {
        columns.add(fromCounts.apply(sourcesOf(key).get(set)));
      }
      sets.add(Catalyst.seq(columns));
    }
    List<Attribute> output = Stream.concat(passed.stream(), kept.stream()).toList();
    return Catalyst.<LogicalPlan>copy(
        expand, Map.of(0, Catalyst.seq(sets), 1, Catalyst.seq(output), 2, counts));
  }

  private List<Expression> sourcesOf(Attribute attribute) {
    return requireNonNull(sources.get(attribute.exprId()));
  }
}
