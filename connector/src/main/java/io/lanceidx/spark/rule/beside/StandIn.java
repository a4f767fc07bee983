package io.lanceidx.spark.rule.beside;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.spark.compat.PlanCopies;
import io.lanceidx.spark.convert.SparkTypes;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.read.TableRead;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Our own table in place of one of lance-spark's, where both are certain to give the same rows. */
final class StandIn {
  private StandIn() {}

  /** A relation with only the given columns. */
  static Outcome<LogicalPlan> of(DataSourceV2Relation theirs, List<Attribute> columns) {
    StructType schema =
        DataTypes.createStructType(
            columns.stream()
                .map(column -> DataTypes.createStructField(column.name(), column.dataType(), true))
                .toList());
    return LanceSparkRead.of((SupportsRead) theirs.table(), theirs.options())
        .map(read -> LanceTable.standingIn(schema, read.location(), read.selector()))
        .flatMap(
            table ->
                differenceIn(table.read(CaseInsensitiveStringMap.empty()), columns)
                    .map(Outcome::<LogicalPlan>declined)
                    .orElseGet(
                        () -> Outcome.accepted(PlanCopies.withoutOptions(theirs, table, columns))));
  }

  private static Optional<String> differenceIn(TableRead read, List<Attribute> columns) {
    Snapshot snapshot = read.snapshot();
    TableVersion table = snapshot.table();
    if (table.mended() != null || !table.spoiledColumns().isEmpty()) {
      return Optional.of("the table has a fault that the two connectors treat differently");
    }
    return read.whyNothingIsPushed()
        .or(snapshot::failedRead)
        .or(
            () ->
                columns.stream()
                    .filter(
                        column ->
                            !snapshot.plainColumns().contains(column.name())
                                || !DataType.equalsIgnoreNullability(
                                    SparkTypes.of(table.schema().field(column.name()).type()),
                                    column.dataType()))
                    .findFirst()
                    .map(
                        column ->
                            "the two connectors may read column '%s' differently"
                                .formatted(column.name())));
  }
}
