package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.UnsupportedFileException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Checks that the metadata of one column of an index file is complete, and agrees with the column's
 * type. Such a column is a scalar.
 */
final class ColumnCheck {
  /** Format 2.2 describes pages as 2.1 does. */
  enum Format {
    V2_0("/lance.encodings.ArrayEncoding"),
    V2_1("/lance.encodings21.PageLayout");

    private final String pageType;

    Format(String pageType) {
      this.pageType = pageType;
    }
  }

  private static final String DAMAGED = "its metadata is damaged";
  private static final String COLUMN_TYPE = "/lance.encodings.ColumnEncoding";

  /** The encoding of a column that is just its pages. */
  private static final ByteString PLAIN_COLUMN = ByteString.copyFrom(new byte[] {0x0a, 0});

  /** The width, in place of a number of bits, of strings and binaries. */
  private static final int VARIABLE = 0;

  private static final Pattern UNKNOWN_FIELD = Pattern.compile("(?m)^ *\\d");
  private static final List<Integer> NO_NULLS = List.of(1);
  private static final List<Integer> NULLABLE = List.of(3);
  private static final Set<Long> INTEGER_BITS = Set.of(8L, 16L, 32L, 64L);
  private static final Set<Integer> CODECS = Set.of(1, 2); // LZ4 and Zstandard.

  private static final Map<String, Integer> BITS_OF_TYPES =
      Map.of(
          "(large_)?(string|binary)", VARIABLE,
          "bool", 1,
          "u?int8", 8,
          "u?int16|halffloat", 16,
          "u?int32|float|date32:day", 32,
          "u?int64|double|date64:ms|duration:[mun]?s|timestamp:[mun]?s:([^:]+|[+-]\\d\\d:\\d\\d)",
              64,
          "decimal:128:\\d\\d?:-?\\d\\d?", 128,
          "decimal:256:\\d\\d?:-?\\d\\d?", 256);

  private final Proto.SchemaField field;
  private final long bits;
  private final PageFraming framing;
  private final long dataEnd;

  ColumnCheck(Proto.SchemaField field, PageFraming framing, long dataEnd) {
    this.field = field;
    this.bits = bitsOf(field.getType());
    this.framing = framing;
    this.dataEnd = dataEnd;
  }

  private static long bitsOf(String type) {
    UnsupportedFileException.require(
        !type.startsWith("dict:"), "its keys are dictionary-encoded, a layout that is not read");
    if (type.matches("fixed_size_binary:[1-9]\\d{0,7}")) {
      return Byte.SIZE * Long.parseLong(type.substring(type.indexOf(':') + 1));
    }
    return BITS_OF_TYPES.entrySet().stream()
        .filter(entry -> type.matches(entry.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseThrow(() -> new DamagedFileException("a column in it has no known type"));
  }

  void verify(Proto.ColumnOutline column, long rows, Format format)
      throws InvalidProtocolBufferException {
    check(message(column.getEncoding(), COLUMN_TYPE).equals(PLAIN_COLUMN), DAMAGED);
    check(column.getBufferPositionsCount() == 0 && column.getBufferSizesCount() == 0, DAMAGED);
    long seen = 0;
    for (Proto.ColumnOutline.Page page : column.getPagesList()) {
      check(page.getRows() >= 0 && page.getRows() <= rows - seen, DAMAGED);
      seen += page.getRows();
      verifyBuffers(page);
      ByteString layout = message(page.getEncoding(), format.pageType);
      switch (format) {
        case V2_0 ->
            check(
                bitsOf(known(Proto.ArrayLayout.parseFrom(layout)), page, page.getRows()) == bits,
                DAMAGED);
        case V2_1 -> verify(known(Proto.PageLayout.parseFrom(layout)), page);
      }
      framing.verifyPadding(page);
    }
    check(seen == rows, DAMAGED);
  }

  private static ByteString message(Proto.ColumnOutline.Encoding encoding, String type) {
    Proto.Typed typed = encoding.getInline().getTyped();
    check(typed.getTypeUrl().equals(type), DAMAGED);
    return typed.getMessage();
  }

  /**
   * Java's parser keeps a field of an unknown number or of the wrong wire type aside, where Lance's
   * may panic. Only a message's text shows such fields: it lists them by number, not by name.
   */
  @SuppressWarnings("LiteProtoToString")
  private static <M extends MessageLite> M known(M layout) {
    UnsupportedFileException.require(
        !UNKNOWN_FIELD.matcher(layout.toString()).find(), "a page in it has an unknown layout");
    return layout;
  }

  private void verifyBuffers(Proto.ColumnOutline.Page page) {
    for (int buffer = 0; buffer < page.getBufferSizesCount(); buffer++) {
      long position = page.getBufferPositions(buffer);
      long size = page.getBufferSizes(buffer);
      check(position >= 0 && size >= 0 && size <= dataEnd - position, DAMAGED);
      check(position % PageFraming.BUFFER_ALIGNMENT == 0, DAMAGED);
    }
  }

  private void verify(Proto.PageLayout layout, Proto.ColumnOutline.Page page) {
    switch (layout.getKindCase()) {
      case CHUNKED -> verify(layout.getChunked(), page);
      case ZIPPED -> verify(layout.getZipped(), page);
      case CONSTANT -> verify(layout.getConstant(), page);
      case KIND_NOT_SET -> throw new DamagedFileException(DAMAGED);
    }
  }

  private void verify(Proto.PageLayout.Chunked layout, Proto.ColumnOutline.Page page) {
    Proto.Compression values = layout.getValues();
    boolean coded = layout.hasDictionary();
    check(!layout.hasRepetition() && layout.getRepetitionDepth() == 0, DAMAGED);
    check(holdsNulls(layout.getLayersList()) == layout.hasDefinition(), DAMAGED);
    check(!layout.hasDefinition() || bitsOf(layout.getDefinition()) == Short.SIZE, DAMAGED);
    check(bitsOf(coded ? layout.getDictionary() : values) == bits, DAMAGED);
    check(!coded || INTEGER_BITS.contains(bitsOf(values)), DAMAGED);
    check(
        coded == layout.getDictionarySize() > 0 && page.getBufferSizesCount() == (coded ? 3 : 2),
        DAMAGED);
    check(
        !layout.getDictionary().hasFlat()
            || (coded && layout.getDictionarySize() * bits == Byte.SIZE * page.getBufferSizes(2)),
        DAMAGED);
    boolean runs = values.hasRuns() || values.getGeneral().getInner().hasRuns();
    check(
        layout.getValueBuffers() == (runs ? 2 : 1) && layout.getValueCount() == page.getRows(),
        DAMAGED);
    framing.verifyChunks(layout, page);
  }

  private void verify(Proto.PageLayout.Zipped layout, Proto.ColumnOutline.Page page) {
    check(layout.getRepetitionBits() == 0, DAMAGED);
    check(layout.getDefinitionBits() == (holdsNulls(layout.getLayersList()) ? 1 : 0), DAMAGED);
    check(
        layout.getValueCount() == page.getRows() && layout.getVisibleCount() == page.getRows(),
        DAMAGED);
    check(bitsOf(layout.getValues()) == bits, DAMAGED);
    if (layout.hasLengthBits()) {
      check(layout.getLengthBits() == Integer.SIZE || layout.getLengthBits() == Long.SIZE, DAMAGED);
      check(
          page.getBufferSizesCount() == 2 && page.getBufferSizes(1) % (page.getRows() + 1) == 0,
          DAMAGED);
      // That buffer holds each value's position.
      integer(Byte.SIZE * page.getBufferSizes(1) / (page.getRows() + 1));
      framing.verifyValues(layout, page);
    } else {
      check(
          bits != VARIABLE && layout.getValueBits() == bits && page.getBufferSizesCount() == 1,
          DAMAGED);
    }
  }

  /** A page without a value and without buffers is all NULL. */
  private void verify(Proto.PageLayout.Constant layout, Proto.ColumnOutline.Page page) {
    boolean allNull = !layout.hasValue() && page.getBufferSizesCount() == 0;
    check(holdsNulls(layout.getLayersList()) || !allNull, DAMAGED);
    check(!layout.hasValue() || layout.getValue().size() == (bits + 7) / 8, DAMAGED);
    int buffers = page.getBufferSizesCount();
    if (buffers > 1 && !layout.hasDefinition()) {
      // The last buffer has a u16 NULL flag for each row, if there are any.
      long flagBytes = page.getBufferSizes(buffers - 1);
      check(flagBytes == 0 || flagBytes == Short.BYTES * page.getRows(), DAMAGED);
    }
    check(!layout.hasDefinition() || bitsOf(layout.getDefinition()) == Short.SIZE, DAMAGED);
  }

  private boolean holdsNulls(List<Integer> layers) {
    check(layers.equals(NO_NULLS) || (layers.equals(NULLABLE) && field.getNullable()), DAMAGED);
    return layers.equals(NULLABLE);
  }

  /** The width of the values that the compression gives. Throws if a part of it is missing. */
  private static long bitsOf(Proto.Compression compression) {
    return switch (compression.getKindCase()) {
      case FLAT -> positive(compression.getFlat().getBits());
      case PACKED_INLINE -> integer(compression.getPackedInline().getBits());
      case PACKED -> {
        Proto.Compression.Packed packed = compression.getPacked();
        check(
            packed.getInner().hasFlat()
                && packed.getInner().getFlat().getBits() <= packed.getBits(),
            DAMAGED);
        yield integer(packed.getBits());
      }
      case VARIABLE -> {
        long offsets = compression.getVariable().getInner().getFlat().getBits();
        check(offsets == Integer.SIZE || offsets == Long.SIZE, DAMAGED);
        yield VARIABLE;
      }
      case SYMBOLS -> bitsOf(compression.getSymbols().getInner());
      case RUNS -> {
        check(INTEGER_BITS.contains(bitsOf(compression.getRuns().getLengths())), DAMAGED);
        yield bitsOf(compression.getRuns().getValues());
      }
      case BYTE_SPLIT -> bitsOf(compression.getByteSplit().getInner());
      case GENERAL -> {
        check(CODECS.contains(compression.getGeneral().getCodec().getId()), DAMAGED);
        yield bitsOf(compression.getGeneral().getInner());
      }
      case KIND_NOT_SET -> throw new DamagedFileException(DAMAGED);
    };
  }

  /** The same for format 2.0. {@code count} is how many values there are, or -1 if not known. */
  private long bitsOf(Proto.ArrayLayout layout, Proto.ColumnOutline.Page page, long count) {
    return switch (layout.getKindCase()) {
      case FLAT -> {
        Proto.ArrayLayout.Flat flat = layout.getFlat();
        int buffer = flat.getBuffer().getNumber();
        check(flat.hasBuffer() && flat.getBuffer().getOwner() == 0, DAMAGED);
        check(buffer >= 0 && buffer < page.getBufferSizesCount(), DAMAGED);
        long spare = page.getBufferSizes(buffer) - (count * flat.getBits() + 7) / 8;
        check(count < 0 || spare == 0 || (spare > 0 && flat.getBits() == 1), DAMAGED);
        yield positive(flat.getBits());
      }
      case NULLABLE -> bitsOf(layout.getNullable(), page, count);
      case BINARY -> {
        check(bitsOf(layout.getBinary().getOffsets(), page, count) == Long.SIZE, DAMAGED);
        check(bitsOf(layout.getBinary().getBytes(), page, -1) == Byte.SIZE, DAMAGED);
        yield VARIABLE;
      }
      case DICTIONARY -> {
        Proto.ArrayLayout.Dictionary dictionary = layout.getDictionary();
        check(INTEGER_BITS.contains(bitsOf(dictionary.getCodes(), page, count)), DAMAGED);
        yield bitsOf(dictionary.getValues(), page, Integer.toUnsignedLong(dictionary.getSize()));
      }
      case KIND_NOT_SET -> throw new DamagedFileException(DAMAGED);
    };
  }

  private long bitsOf(
      Proto.ArrayLayout.Nullable layout, Proto.ColumnOutline.Page page, long count) {
    check(layout.hasNoNulls() || field.getNullable(), DAMAGED);
    return switch (layout.getKindCase()) {
      case NO_NULLS -> bitsOf(layout.getNoNulls().getValues(), page, count);
      case SOME_NULLS -> {
        check(bitsOf(layout.getSomeNulls().getFirst(), page, count) == 1, DAMAGED);
        yield bitsOf(layout.getSomeNulls().getSecond(), page, count);
      }
      case ALL_NULLS -> bits;
      case KIND_NOT_SET -> throw new DamagedFileException(DAMAGED);
    };
  }

  private static long integer(long bits) {
    check(INTEGER_BITS.contains(bits), DAMAGED);
    return bits;
  }

  private static long positive(long bits) {
    check(bits > 0, DAMAGED);
    return bits;
  }
}
