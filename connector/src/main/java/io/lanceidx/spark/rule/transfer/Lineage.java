package io.lanceidx.spark.rule.transfer;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * Where a column of a plan comes from.
 *
 * @param sources together they hold each of its values other than NULL; none if that is not known
 * @param targets dropping their rows of some values drops the plan's rows of those values, and
 *     changes no other row
 * @param isWhole whether no row of those values is then left
 */
record Lineage(List<TableColumn> sources, List<TableColumn> targets, boolean isWhole) {
  static final Lineage UNKNOWN = new Lineage(List.of(), List.of(), false);

  record TableColumn(JoinInput table, Attribute column) {}

  static Lineage of(JoinInput table, Attribute column) {
    List<TableColumn> itself = List.of(new TableColumn(table, column));
    return new Lineage(table instanceof LanceInput ? itself : List.of(), itself, true);
  }

  /** Above a node for which it matters which other rows there are, such as a limit. */
  Lineage withoutTargets() {
    return new Lineage(sources, List.of(), false);
  }

  /** Of the union of both columns. */
  Lineage plus(Lineage other) {
    return new Lineage(
        sources.isEmpty() || other.sources.isEmpty()
            ? List.of()
            : Stream.concat(sources.stream(), other.sources.stream()).toList(),
        Stream.concat(targets.stream(), other.targets.stream()).toList(),
        isWhole && other.isWhole);
  }
}
