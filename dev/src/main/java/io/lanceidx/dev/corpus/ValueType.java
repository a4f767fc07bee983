package io.lanceidx.dev.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDate;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** The types of generated columns. Each one's name is also its name in Spark SQL. */
enum ValueType {
  INT(MinorType.INT),
  LONG(MinorType.BIGINT),
  STRING(MinorType.VARCHAR),
  DATE(MinorType.DATEDAY);

  private final MinorType arrow;

  ValueType(MinorType arrow) {
    this.arrow = arrow;
  }

  ArrowType arrow() {
    return arrow.getType();
  }

  void set(FieldVector vector, int row, Object value) {
    switch (this) {
      case INT -> ((IntVector) vector).setSafe(row, (int) value);
      case LONG -> ((BigIntVector) vector).setSafe(row, (long) value);
      case STRING -> ((VarCharVector) vector).setSafe(row, ((String) value).getBytes(UTF_8));
      case DATE -> ((DateDayVector) vector).setSafe(row, (int) ((LocalDate) value).toEpochDay());
    }
  }
}
