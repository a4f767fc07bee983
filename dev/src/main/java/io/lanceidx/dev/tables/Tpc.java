package io.lanceidx.dev.tables;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterators;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The tables of TPC-H and TPC-DS, from Trino's generators. Money and quantities are decimals, as
 * the specifications have them.
 */
public enum Tpc {
  TPCH {
    @Override
    public List<String> tables() {
      return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
    }

    @Override
    List<String> columnsOf(String table) {
      return TpchTable.getTable(table).getColumns().stream()
          .map(
              column ->
                  column.getColumnName()
                      + switch (column.getType().getBase()) {
                        case IDENTIFIER -> " BIGINT";
                        case INTEGER -> " INT";
                        case DATE -> " DATE";
                        case DOUBLE -> " DECIMAL(12,2)";
                        case VARCHAR -> " STRING";
                      })
          .toList();
    }

    @Override
    Iterator<List<String>> generate(String table, long scale, int part) {
      return part > 1 && Set.of("nation", "region").contains(table)
          ? Collections.emptyIterator()
          : rowsOf(TpchTable.getTable(table), scale, part);
    }
  },
  TPCDS {
    @Override
    public List<String> tables() {
      return Table.getBaseTables().stream().map(Table::getName).toList();
    }

    @Override
    List<String> columnsOf(String table) {
      return Arrays.stream(Table.getTable(table).getColumns())
          .map(
              column ->
                  SPARKS_NAMES.getOrDefault(column.getName(), column.getName())
                      + " "
                      + typeOf(column))
          .toList();
    }

    @Override
    Iterator<List<String>> generate(String table, long scale, int part) {
      Session session =
          Session.getDefaultSession()
              .withScale((double) scale)
              .withTable(Table.getTable(table))
              .withParallelism(PARTS)
              .withChunkNumber(part);
      return Iterators.transform(
          Results.constructResults(Table.getTable(table), session).iterator(),
          withChildren -> withChildren.get(0));
    }
  };

  private static final int PARTS = 2;

  /** Spark's queries spell three columns otherwise than the generator does. */
  private static final Map<String, String> SPARKS_NAMES =
      Map.of(
          "c_last_review_date_sk",
          "c_last_review_date",
          "p_response_targe",
          "p_response_target",
          "s_tax_precentage",
          "s_tax_percentage");

  public abstract List<String> tables();

  /** Each as its name and its SQL type. */
  abstract List<String> columnsOf(String table);

  /** One of the parts, counted from 1, with each value as text. */
  abstract Iterator<List<String>> generate(String table, long scale, int part);

  Dataset<Row> rows(SparkSession spark, String table, long scale) {
    List<String[]> columns = columnsOf(table).stream().map(column -> column.split(" ", 2)).toList();
    StructType texts =
        StructType.fromDDL(
            columns.stream().map(column -> column[0] + " STRING").collect(joining(", ")));
    FlatMapFunction<Long, Row> rows =
        part ->
            Iterators.transform(
                generate(table, scale, part.intValue()), row -> RowFactory.create(row.toArray()));
    return spark
        .range(1, PARTS + 1, 1, PARTS)
        .flatMap(rows, Encoders.row(texts))
        .selectExpr(
            columns.stream()
                .map(column -> "CAST(%s AS %s)".formatted(column[0], column[1]))
                .toArray(String[]::new));
  }

  private static <E extends TpchEntity> Iterator<List<String>> rowsOf(
      TpchTable<E> table, long scale, int part) {
    return Iterators.transform(
        table.createGenerator((double) scale, part, PARTS).iterator(),
        row -> table.getColumns().stream().map(column -> textOf(column, row)).toList());
  }

  private static <E extends TpchEntity> String textOf(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> String.valueOf(column.getIdentifier(row));
      case INTEGER -> String.valueOf(column.getInteger(row));
      case DATE -> LocalDate.ofEpochDay(column.getDate(row)).toString();
      case DOUBLE -> String.valueOf(column.getDouble(row));
      case VARCHAR -> column.getString(row);
    };
  }

  private static String typeOf(Column column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER, INTEGER -> "INT";
      case DATE -> "DATE";
      case DECIMAL ->
          "DECIMAL(%d,%d)"
              .formatted(
                  column.getType().getPrecision().orElseThrow(),
                  column.getType().getScale().orElseThrow());
      case VARCHAR, CHAR, TIME -> "STRING";
    };
  }
}
