package io.lanceidx.spark.rule.weighted;

import io.lanceidx.core.query.GroupKey;
import io.lanceidx.spark.compat.Catalyst;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.types.DataTypes;

/**
 * Columns that a node adds to a table's rows as a function of one of its columns. The table's
 * readers can add them themselves.
 */
sealed interface Addition permits Addition.Elements, DimensionJoin {
  /** The table's column, in terms of the node that the demand has reached. */
  Expression key();

  Addition withKey(Expression key);

  /** What it adds. */
  List<Attribute> values();

  default Addition substituting(Map<ExprId, Expression> definitions) {
    return withKey(Catalyst.substitute(key(), definitions));
  }

  /** The {@code explode} of a list. */
  record Elements(Expression key, Attribute element, GroupKey.ByElement.EmptyList emptyList)
      implements Addition {
    @Override
    public Addition withKey(Expression list) {
      return new Elements(list, element, emptyList);
    }

    @Override
    public List<Attribute> values() {
      return List.of(element);
    }

    /** Spark puts such conditions below an {@code explode}, which drops those rows anyway. */
    boolean implies(Expression condition) {
      boolean hasElements =
          condition instanceof GreaterThan test
              && test.left() instanceof Size size
              && size.child().semanticEquals(key)
              && test.right().equals(new Literal(0, DataTypes.IntegerType));
      return emptyList == GroupKey.ByElement.EmptyList.DROPPED
          && (hasElements || condition.semanticEquals(new IsNotNull(key)));
    }
  }
}
