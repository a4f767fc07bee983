package io.lanceidx.spark.analysis;

import io.lanceidx.spark.compat.PrivateApi;
import io.lanceidx.spark.read.LanceTable;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.connector.catalog.TableChange;
import scala.runtime.BoxedUnit;

/**
 * Refuses, before it runs, each statement by which Spark's own catalog would misdescribe or lose a
 * Lance table.
 */
public final class SparkCatalogCheck
    extends scala.runtime.AbstractFunction1<LogicalPlan, BoxedUnit> {
  private static final String SPARK_CATALOG = "spark_catalog";
  private static final String CURE =
      " Use a catalog of class io.lanceidx.spark.LanceIdxCatalog, or name the table by its path, as in `lance-idx`.`/data/t.lance`.";

  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    refusalOf(plan)
        .ifPresent(
            reason -> {
              throw new UnsupportedOperationException(reason + CURE);
            });
    return BoxedUnit.UNIT;
  }

  private static Optional<String> refusalOf(LogicalPlan plan) {
    if (plan instanceof AlterTableCommand alter
        && alter.table() instanceof ResolvedTable table
        && table.table() instanceof LanceTable
        && table.catalog().name().equals(SPARK_CATALOG)
        && alter.changes().exists(change -> change instanceof TableChange.ColumnChange)) {
      return Optional.of(
          "Spark's own catalog would change only its copy of the columns of Lance table "
              + table.table().name()
              + ".");
    }
    return NewTableSpec.of(plan)
        .filter(
            table ->
                table.namesOurSource()
                    && table.statement().name() instanceof ResolvedIdentifier name
                    && name.catalog().name().equals(SPARK_CATALOG))
        .flatMap(table -> refusalOf(table.statement(), table.spec()));
  }

  private static Optional<String> refusalOf(V2CreateTablePlan create, TableSpecBase spec) {
    if (!PrivateApi.SESSION_CATALOG.isUsable()) {
      return Optional.of(
          "The catalog of Spark %s can't read the Lance tables that it is given."
              .formatted(SparkSession.active().version()));
    }
    if (create instanceof V2CreateTableAsSelectPlan
        || (create instanceof ReplaceTable && create.tableSchema().nonEmpty())) {
      return Optional.of(
          "Spark's own catalog can't make or replace a Lance table in one step, so a failure would lose it.");
    }
    return spec.location().isEmpty()
        ? Optional.of("A Lance table in Spark's own catalog needs a LOCATION.")
        : Optional.empty();
  }
}
