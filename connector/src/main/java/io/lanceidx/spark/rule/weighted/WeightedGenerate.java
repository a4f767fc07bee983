package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.query.GroupKey;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.compat.PlanCopies;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CollectionGenerator;
import org.apache.spark.sql.catalyst.expressions.Explode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Stack;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.types.ArrayType;

/**
 * The {@code explode} of a stored list travels down with the demand, and the table's readers count
 * its elements. Any other generator, such as {@code explode(split(s, ','))}, runs once for each
 * weighted row.
 */
record WeightedGenerate(Generate generate, WeightedRelation child) implements WeightedRelation {

  @Override
  public Stream<WeightedRelation> inputs() {
    return Stream.of(child);
  }

  @Override
  public Outcome<WeightedRows> rowsFor(Demand demand) {
    if (generate.generator() instanceof Explode explode
        && isColumn(explode.child())
        && explode.child().dataType() instanceof ArrayType) {
      // The column may turn out to be an alias of an expression, such as split(s, ',').
      Outcome<WeightedRows> counted = ofElements(explode.child(), demand);
      return counted
          .refusal()
          .map(why -> onWeightedRows(demand).mapRefusal(any -> why))
          .orElse(counted);
    }
    return onWeightedRows(demand);
  }

  private Outcome<WeightedRows> onWeightedRows(Demand demand) {
    return demand.additions().isEmpty()
        ? ResidualFilter.above(this, demand).orElseGet(() -> regrouped(demand))
        : Outcome.declined("a list is exploded above a generator");
  }

  private static boolean isColumn(Expression list) {
    return list instanceof Attribute
        || (list instanceof GetStructField field && isColumn(field.child()));
  }

  private Outcome<WeightedRows> ofElements(Expression list, Demand demand) {
    Attribute element = generate.generatorOutput().head();
    Demand exploded =
        demand.with(
            new Addition.Elements(
                list,
                element,
                generate.outer()
                    ? GroupKey.ByElement.EmptyList.ONE_NULL
                    : GroupKey.ByElement.EmptyList.DROPPED));
    return child.rowsFor(exploded);
  }

  private Outcome<WeightedRows> regrouped(Demand demand) {
    Expression generator = (Expression) generate.generator();
    // A user's table function may keep a state from row to row.
    if (!Catalyst.isPure(generator)
        || !(generator instanceof CollectionGenerator || generator instanceof Stack)) {
      return Outcome.declined("the rows come from " + generator.prettyName());
    }
    Regrouping regrouping = new Regrouping(demand, SplitCall.Rows.MAY_BE_DROPPED);
    return regrouping
        .requestOf(
            part ->
                part instanceof Attribute column && generate.child().outputSet().contains(column),
            List.of(generator))
        .flatMap(request -> WeightedInput.of(child, request, Demand.ofInput(List.of(), List.of())))
        .mapRefusal(why -> Regrouping.reasonBelow(generator.prettyName(), why))
        .flatMap(
            input ->
                regrouping.over(
                    PlanCopies.withGenerator(
                        generate, WeightedInput.onColumns(generator, List.of(input)), input.plan()),
                    List.of(input)));
  }
}
