package io.lanceidx.spark;

import io.lanceidx.spark.analysis.StreamRule;
import io.lanceidx.spark.catalog.SparkCatalogTables;
import io.lanceidx.spark.catalog.StreamSink;
import io.lanceidx.spark.catalog.WritableTable;
import io.lanceidx.spark.compat.Catalyst;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.read.LanceTable;
import io.lanceidx.spark.write.NewTables;
import io.lanceidx.spark.write.TableWrite;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.StreamSourceProvider;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.Tuple2;

/** {@code format("lance-idx")}. */
public final class LanceIdxDataSource
    implements TableProvider, CreatableRelationProvider, StreamSourceProvider, DataSourceRegister {
  /**
   * Spark makes a source for each use, and asks it for the columns unless the user or a save has
   * given them.
   */
  private boolean inferredSchema;

  @Override
  public String shortName() {
    return Options.SOURCE;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    LanceIdxExtensions.warnIfNotLoaded();
    inferredSchema = true;
    return LanceTable.open(Options.of(options)).schema();
  }

  /** Lets a write name a table that does not exist yet. A read checks the columns that it uses. */
  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    NewTables.requireUnpartitioned(partitioning);
    Options all = Options.of(options);
    // Spark would give a save to a table that takes V2 writes, and then refuse two of the save
    // modes.
    return SparkCatalogTables.of(schema, all)
        .orElseGet(
            () -> inferredSchema ? new WritableTable(all) : new StreamSink.AtPath(schema, all));
  }

  /** Spark's V2 writers know only two of the four save modes, so every {@code save} comes here. */
  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> parameters,
      Dataset<Row> data) {
    new TableWrite(data, Options.of(Catalyst.map(parameters)).requiringSaveMode(mode)).save(mode);
    return new BaseRelation() {
      @Override
      public SQLContext sqlContext() {
        return context;
      }

      @Override
      public StructType schema() {
        return data.schema();
      }
    };
  }

  /** Spark asks this of a source that has no other way to stream. */
  @Override
  public Tuple2<String, StructType> sourceSchema(
      SQLContext context,
      Option<StructType> schema,
      String source,
      scala.collection.immutable.Map<String, String> options) {
    throw StreamRule.noSource();
  }

  @Override
  public Source createSource(
      SQLContext context,
      String checkpoint,
      Option<StructType> schema,
      String source,
      scala.collection.immutable.Map<String, String> options) {
    throw StreamRule.noSource();
  }

  /** The write itself refuses what Lance can't hold, and says what to do. */
  @SuppressWarnings("MissingOverride") // Spark 3.5 does not ask.
  public boolean supportsDataType(DataType type) {
    return true;
  }
}
