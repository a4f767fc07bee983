package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A procedure that calls {@link LanceIndexes}. Its first parameter is the table's path. */
abstract class IndexProcedure implements UnboundProcedure, BoundProcedure {
  private record Result(Dataset<Row> report) implements LocalScan {
    @Override
    public StructType readSchema() {
      return report.schema();
    }

    @Override
    public InternalRow[] rows() {
      return report.queryExecution().executedPlan().executeCollect();
    }
  }

  private final String name;
  private final String description;
  private final Map<String, String> options;
  private final List<ProcedureParameter> parameters;

  IndexProcedure(
      String name,
      String description,
      Map<String, String> options,
      ProcedureParameter... afterTable) {
    this.name = name;
    this.description = description;
    this.options = options;
    ProcedureParameter table = text("table", "the path of a Lance table").build();
    this.parameters = Stream.concat(Stream.of(table), Stream.of(afterTable)).toList();
  }

  abstract Dataset<Row> run(LanceIndexes indexes, String table, InternalRow arguments);

  static ProcedureParameter.Builder text(String name, String comment) {
    return ProcedureParameter.in(name, DataTypes.StringType).comment(comment);
  }

  final String required(InternalRow arguments, int position) {
    if (arguments.isNullAt(position)) {
      throw new IllegalArgumentException(
          "The argument '%s' of %s must not be NULL."
              .formatted(parameters.get(position).name(), name));
    }
    return arguments.getString(position);
  }

  @Override
  public final Iterator<Scan> call(InternalRow arguments) {
    LanceIndexes indexes = new LanceIndexes(SparkSession.active(), options);
    return List.<Scan>of(new Result(run(indexes, required(arguments, 0), arguments))).iterator();
  }

  @Override
  public final BoundProcedure bind(StructType inputType) {
    return this;
  }

  @Override
  public final ProcedureParameter[] parameters() {
    return parameters.toArray(ProcedureParameter[]::new);
  }

  @Override
  public final boolean isDeterministic() {
    return false;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String description() {
    return description;
  }
}
