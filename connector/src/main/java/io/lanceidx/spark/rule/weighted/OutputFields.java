package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The fields of a scan's rows. Groupings share those of the same role and type, which keeps a
 * 200-column profile narrow.
 */
final class OutputFields {
  private final List<ColumnType.Field> fields = new ArrayList<>();

  /** A new field. Spark finds a relation's fields by name, so each gets its number. */
  int add(String role, ColumnType type) {
    fields.add(new ColumnType.Field(role + "_" + fields.size(), type));
    return fields.size() - 1;
  }

  /** A field of this role and type that is not among those taken. */
  int share(String role, ColumnType type, List<Integer> taken) {
    return IntStream.range(0, fields.size())
        .filter(
            field ->
                fields.get(field).name().startsWith(role)
                    && fields.get(field).type().equals(type)
                    && !taken.contains(field))
        .findFirst()
        .orElseGet(() -> add(role, type));
  }

  ColumnType.Struct struct() {
    return new ColumnType.Struct(fields);
  }
}
