package io.lanceidx.core.query;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.table.Column;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function. All but {@code COUNT(*)} skip NULLs.
 *
 * @param argument null for {@code COUNT(*)}
 */
public record Aggregate(Kind kind, @Nullable Operand argument, @Nullable Sketch sketch)
    implements Serializable {
  public static final Aggregate COUNT_ROWS = new Aggregate(Kind.COUNT_ROWS, null);

  /**
   * Every place that must know a kind switches over all of them, so a new one won't compile until
   * it is whole.
   */
  public enum Kind {
    COUNT_ROWS("COUNT(*)"),
    COUNT_VALUES("COUNT(%s)"),
    COUNT_DISTINCT("COUNT(DISTINCT %s)"),
    MIN("MIN(%s)"),
    MAX("MAX(%s)"),
    /** Of integers, wrapping on overflow; or of floats, as a double. */
    SUM("SUM(%s)"),
    /** Of integers. It fails on overflow. */
    CHECKED_SUM("SUM(%s)"),
    /** Of integers or decimals, as a decimal of 38 digits. */
    EXACT_SUM("SUM(%s)"),
    /** 1 if that sum has more digits, which makes its own result 0. Otherwise 0. */
    SUM_OVERFLOWS("OVERFLOWS(%s)"),
    /** The bytes of a {@link Sketch}. */
    SKETCH("(%s)");

    private final String sql;

    Kind(String sql) {
      this.sql = sql;
    }

    public Aggregate of(Column column) {
      return new Aggregate(this, new Operand.Stored(column));
    }
  }

  public Aggregate {
    if ((kind == Kind.COUNT_ROWS) != (argument == null)
        || (kind == Kind.SKETCH) == (sketch == null)) {
      throw new IllegalArgumentException(kind + " can't have the argument " + argument + ".");
    }
  }

  public Aggregate(Kind kind, @Nullable Operand argument) {
    this(kind, argument, null);
  }

  /** Not for {@code COUNT(*)}. */
  public Operand operand() {
    return requireNonNull(argument);
  }

  /** Only where the argument is a plain column. */
  public Column column() {
    return ((Operand.Stored) operand()).column();
  }

  @Override
  public String toString() {
    return Objects.toString(sketch, "") + kind.sql.replace("%s", String.valueOf(argument));
  }
}
