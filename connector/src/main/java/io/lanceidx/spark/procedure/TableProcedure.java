package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIndexes;
import io.lanceidx.spark.catalog.TableNames;
import io.lanceidx.spark.options.Options;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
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
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A procedure that calls {@link LanceIndexes}. Its first parameter is the table. */
record TableProcedure(
    TableNames catalog,
    String name,
    String description,
    List<ProcedureParameter> afterTable,
    Body body)
    implements UnboundProcedure, BoundProcedure {
  interface Body {
    Dataset<Row> run(LanceIndexes indexes, String table, Arguments arguments);
  }

  /** The values of one call, by the parameters' names. Each is null if it was left out. */
  record Arguments(TableProcedure procedure, InternalRow values) {
    @Nullable Object optional(String parameter) {
      ProcedureParameter[] all = procedure.parameters();
      int position = Arrays.stream(all).map(ProcedureParameter::name).toList().indexOf(parameter);
      return values.isNullAt(position) ? null : values.get(position, all[position].dataType());
    }

    String text(String parameter) {
      Object value = optional(parameter);
      if (value == null) {
        throw new IllegalArgumentException(
            "The argument '%s' of %s must not be NULL.".formatted(parameter, procedure.name()));
      }
      return value.toString();
    }
  }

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

  static ProcedureParameter text(String name, String comment) {
    return ProcedureParameter.in(name, DataTypes.StringType).comment(comment).build();
  }

  static ProcedureParameter optional(String name, DataType type, String comment) {
    return ProcedureParameter.in(name, type).comment(comment).defaultValue("NULL").build();
  }

  @Override
  public Iterator<Scan> call(InternalRow values) {
    Arguments arguments = new Arguments(this, values);
    Options table = catalog.resolve(arguments.text("table"));
    LanceIndexes indexes = new LanceIndexes(SparkSession.active(), table.given());
    return List.<Scan>of(new Result(body.run(indexes, table.path(), arguments))).iterator();
  }

  @Override
  public BoundProcedure bind(StructType inputType) {
    return this;
  }

  @Override
  public ProcedureParameter[] parameters() {
    return Stream.concat(
            Stream.of(text("table", "the name or the path of a Lance table")), afterTable.stream())
        .toArray(ProcedureParameter[]::new);
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  /** A plan prints it, and the catalog's settings may hold secrets. */
  @Override
  public String toString() {
    return name;
  }
}
