package io.lanceidx.spark.compat;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Makes a DataFrame's column of a Catalyst expression. */
public final class Columns {
  private Columns() {}

  public static Column of(Expression expression) {
    return new Column(expression);
  }
}
