package io.lanceidx.core.group;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.decoded.NumberReader;
import io.lanceidx.core.query.Operand;
import io.lanceidx.core.value.Numbers;
import io.lanceidx.core.value.Value;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out an {@link Operand} for a batch of rows. */
public final class OperandBatch extends NumberBatch {
  /** The decimals that fit no long, by row. Their bits are 0. */
  final Map<Integer, BigDecimal> wide = new HashMap<>();

  private final Operand operand;
  private final List<NumberBatch> inputs;
  private final @Nullable TermKernel kernel;

  /** Those of a pair. */
  private final List<OperandBatch> parts;

  public OperandBatch(Operand operand) {
    this.operand = operand;
    this.parts =
        operand instanceof Operand.Pair pair
            ? List.of(new OperandBatch(pair.first()), new OperandBatch(pair.second()))
            : List.of();
    this.inputs =
        operand instanceof Operand.Computed
            ? operand.inputs().stream().map(any -> new NumberBatch()).toList()
            : List.of();
    this.kernel =
        operand instanceof Operand.Computed computed && computed.usual() != null
            ? new TermKernel(computed.usual(), inputs)
            : null;
  }

  /** {@code readers} has one for each of the operand's inputs. */
  public void evaluate(Map<Operand, NumberReader> readers, int[] offsets, int count) {
    if (!parts.isEmpty()) {
      parts.forEach(part -> part.evaluate(readers, offsets, count));
      System.arraycopy(parts.get(0).bits, 0, bits, 0, count);
      takeNulls(parts.get(0), parts.get(1), count);
      return;
    }
    if (!(operand instanceof Operand.Computed computed)) {
      gather(requireNonNull(readers.get(operand)), offsets, count);
      return;
    }
    for (int input = 0; input < inputs.size(); input++) {
      inputs
          .get(input)
          .gather(requireNonNull(readers.get(computed.inputs().get(input))), offsets, count);
    }
    wide.clear();
    if (kernel != null) {
      kernel.run(count);
      System.arraycopy(kernel.result.bits, 0, bits, 0, count);
      takeNulls(kernel.result, kernel.result, count);
    }
    for (int row = 0; row < count; row++) {
      if (kernel == null || kernel.unusual[row]) {
        askSpark(computed, row);
      }
    }
  }

  /**
   * A pair's own bits are those of its first part, and it is NULL where either part is. Any other
   * operand is its own second part.
   */
  NumberBatch second() {
    return parts.isEmpty() ? this : parts.get(1);
  }

  private void askSpark(Operand.Computed computed, int row) {
    Value[] values = new Value[inputs.size()];
    for (int input = 0; input < values.length; input++) {
      NumberBatch numbers = inputs.get(input);
      values[input] =
          numbers.nulls[row]
              ? Value.ofNull()
              : Numbers.fromBits(numbers.bits[row], computed.inputs().get(input).type());
    }
    Value result = computed.exact().apply(values);
    if (kernel != null) {
      kernel.unusual[row] = false;
    }
    nulls[row] = result.isNull();
    anyNull |= result.isNull();
    if (result instanceof Value.Decimal decimal
        && decimal.value().precision() > Numbers.MOST_DECIMAL_DIGITS) {
      wide.put(row, decimal.value());
      bits[row] = 0;
    } else {
      bits[row] = result.isNull() ? 0 : Numbers.toBits(result);
    }
  }
}
