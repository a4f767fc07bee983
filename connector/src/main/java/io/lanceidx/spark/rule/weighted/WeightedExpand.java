package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.plan.AggregateRequest.Use;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Expand;

/**
 * ROLLUP, CUBE and GROUPING SETS repeat each row once for each set, which works for a weighted row
 * too. A column that is the same in every set is substituted into the demand. For one that varies,
 * the child groups by what it is in each set.
 */
record WeightedExpand(Expand expand, WeightedRelation child) implements WeightedRelation {
  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    Map<ExprId, Expression> constant = new HashMap<>();
    Map<Attribute, List<Expression>> varying = new LinkedHashMap<>();
    List<Attribute> output = Catalyst.list(expand.output());
    for (int column = 0; column < output.size(); column++) {
      List<Expression> inSets = inSets(column);
      if (inSets.stream().distinct().count() == 1) {
        constant.put(output.get(column).exprId(), inSets.get(0));
      } else {
        varying.put(output.get(column), inSets);
      }
    }
    Set<ExprId> given = new HashSet<>(demand.given());
    varying.keySet().forEach(attribute -> given.add(attribute.exprId()));
    return demand
        .substituting(constant)
        .flatMap(
            inlined -> {
              List<Expression> groups =
                  Stream.concat(
                          inlined.groups().stream(),
                          varying.values().stream().flatMap(List::stream).distinct())
                      .toList();
              return child
                  .rowsFor(
                      new Demand(
                          groups,
                          inlined.calls(),
                          inlined.conjuncts(),
                          inlined.additions(),
                          given,
                          demand.use() == Use.ANSWER ? Use.MERGE : demand.use()))
                  .map(rows -> repeat(rows, varying, groups, demand.groups().size()));
            });
  }

  private List<Expression> inSets(int column) {
    return Catalyst.list(expand.projections()).stream().map(set -> set.apply(column)).toList();
  }

  /**
   * {@code asked} are the child's groups, of which the first {@code kept} were demanded from above.
   */
  private WeightedRows repeat(
      WeightedRows rows,
      Map<Attribute, List<Expression>> varying,
      List<Expression> asked,
      int kept) {
    List<Attribute> passed = Catalyst.list(rows.plan().output());
    List<List<Expression>> sets = new ArrayList<>();
    for (int set = 0; set < expand.projections().size(); set++) {
      List<Expression> columns = new ArrayList<>(passed);
      for (List<Expression> inSets : varying.values()) {
        columns.add(rows.groups().get(asked.lastIndexOf(inSets.get(set))));
      }
      sets.add(columns);
    }
    List<Attribute> output = Stream.concat(passed.stream(), varying.keySet().stream()).toList();
    return new WeightedRows(
        PlanCopies.withSets(expand, sets, output, rows.plan()),
        rows.groups().subList(0, kept),
        rows.results());
  }

  @Override
  public Stream<WeightedRelation> inputs() {
    return Stream.of(child);
  }
}
