package io.lanceidx.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.LanceIdxException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.util.StringJoiner;

/**
 * Turns Lance's binary JSON into the text that lance-core gives for it. lance-core does so itself
 * only for a top-level column.
 *
 * <p>A document is big-endian: a u32 with its kind and its number of members, a u32 entry with the
 * type and length of each member, and then the members' bytes. An object's keys come first.
 */
public final class BinaryJson {
  private static final int SCALAR = 1;
  private static final int OBJECT = 2;
  private static final int ARRAY = 4;
  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";

  private BinaryJson() {}

  /** Some writers store text in such a column. No JSON text starts as a binary document does. */
  public static byte[] toText(ByteBuffer stored) {
    boolean binary =
        stored.remaining() >= Integer.BYTES
            && (stored.getInt(0) == SCALAR << 29
                || stored.get(0) == OBJECT << 5
                || stored.get(0) == (byte) (ARRAY << 5));
    return binary ? document(stored).getBytes(UTF_8) : bytesOf(stored);
  }

  private static String document(ByteBuffer bytes) {
    int header = bytes.getInt();
    int kind = header >>> 29;
    int members = kind == SCALAR ? 1 : header & 0x1fffffff;
    int entryCount = kind == OBJECT ? 2 * members : members;
    ByteBuffer entries = take(bytes, entryCount * Integer.BYTES);
    String[] texts = new String[entryCount];
    for (int member = 0; member < entryCount; member++) {
      int entry = entries.getInt();
      texts[member] = member((entry >>> 28) & 7, take(bytes, entry & 0x0fffffff));
    }
    if (kind != OBJECT) {
      return kind == SCALAR ? texts[0] : "[" + String.join(",", texts) + "]";
    }
    StringJoiner object = new StringJoiner(",", "{", "}");
    for (int member = 0; member < members; member++) {
      object.add(texts[member] + ":" + texts[members + member]);
    }
    return object.toString();
  }

  private static String member(int type, ByteBuffer bytes) {
    return switch (type) {
      case 0 -> "null";
      case 1 -> quoted(new String(bytesOf(bytes), UTF_8));
      case 2 -> number(bytes);
      case 3 -> "false";
      case 4 -> "true";
      case 5 -> document(bytes);
      default -> throw unknownValue();
    };
  }

  private static String number(ByteBuffer bytes) {
    return switch (bytes.get()) {
      case 0 -> "0";
      case 0x40 -> new BigInteger(bytesOf(bytes)).toString();
      case 0x50 -> new BigInteger(1, bytesOf(bytes)).toString();
      case 0x60 -> shortest(bytes.getDouble());
      default -> throw unknownValue();
    };
  }

  /** The fewest digits that give the same double, with an exponent if it is tiny or huge. */
  private static String shortest(double number) {
    if (number == 0) {
      return Double.toString(number);
    }
    BigDecimal rounded = BigDecimal.ZERO;
    for (int digits = 1; rounded.doubleValue() != number; digits++) {
      rounded = new BigDecimal(number).round(new MathContext(digits)).stripTrailingZeros();
    }
    int exponent = rounded.precision() - rounded.scale() - 1;
    if (exponent >= -5 && exponent < 16) {
      return rounded.setScale(Math.max(1, rounded.scale())).toPlainString();
    }
    return rounded.scaleByPowerOfTen(-exponent).toPlainString()
        + (exponent > 0 ? "e+" : "e")
        + exponent;
  }

  private static String quoted(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      if (ESCAPED.indexOf(next) >= 0) {
        quoted.append('\\').append(ESCAPES.charAt(ESCAPED.indexOf(next)));
      } else if (next < ' ') {
        quoted.append("\\u%04x".formatted((int) next));
      } else {
        quoted.append(next);
      }
    }
    return quoted.append('"').toString();
  }

  private static ByteBuffer take(ByteBuffer bytes, int length) {
    ByteBuffer part = bytes.slice(bytes.position(), length);
    bytes.position(bytes.position() + length);
    return part;
  }

  private static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }

  private static LanceIdxException unknownValue() {
    return new LanceIdxException(
        "A JSON value inside a struct or list is of a kind that lance-idx can't turn into text. Leave that column out of the query.");
  }
}
