package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;

import com.google.protobuf.InvalidProtocolBufferException;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.io.UnusableFileException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Checks the metadata of an index's Lance file before lance-core opens it. Lance trusts that
 * metadata, and a panic in its native code aborts the JVM.
 *
 * <p>The file ends with each column's metadata, a table of their positions, a table of the global
 * buffers, and a footer. The first global buffer holds the schema.
 */
public final class LanceFileCheck {
  private static final int FOOTER_BYTES = 40;
  private static final int MAGIC = 0x434e414c; // "LANC"
  private static final int TABLE_ENTRY_BYTES = 16;
  private static final int MOST_METADATA_BYTES = 256 << 20;
  private static final String TRUNCATED = "it is truncated";
  private static final String DAMAGED = "its metadata is damaged";

  private LanceFileCheck() {}

  /** Throws an {@link UnusableFileException} unless the file can be handed to Lance. */
  public static void verify(TableFiles files, String path, long size) {
    long end = size - FOOTER_BYTES;
    check(end >= 0, TRUNCATED);
    FileWindow file = new FileWindow(files, path, size);
    ByteBuffer footer = file.read(end, FOOTER_BYTES);
    check(footer.getInt(36) == MAGIC, "it does not end as a Lance file does");
    boolean arrayLayouts = isFormat20(footer.getShort(32), footer.getShort(34));

    long metadata = footer.getLong(0);
    long columnTable = footer.getLong(8);
    long bufferTable = footer.getLong(16);
    long buffers = Integer.toUnsignedLong(footer.getInt(24));
    long columns = Integer.toUnsignedLong(footer.getInt(28));
    check(
        0 <= metadata
            && metadata <= columnTable
            && columnTable + columns * TABLE_ENTRY_BYTES == bufferTable
            && bufferTable + buffers * TABLE_ENTRY_BYTES == end,
        TRUNCATED);
    check(buffers > 0 && buffers + columns < 1 << 16, DAMAGED);
    try {
      Map<Long, Long> globalSizes = new HashMap<>();
      for (long buffer = 0; buffer < buffers; buffer++) {
        ByteBuffer place = locate(file, bufferTable + buffer * TABLE_ENTRY_BYTES, 0, metadata);
        globalSizes.put(place.getLong(0), place.getLong(Long.BYTES));
      }
      Proto.FileOutline outline =
          Proto.FileOutline.parseFrom(section(file, bufferTable, 0, metadata));
      List<Proto.SchemaField> fields = outline.getSchema().getFieldsList();
      check(fields.size() == columns && outline.getRows() >= 0, DAMAGED);
      UnsupportedFileException.require(
          outline.getRows() <= Integer.MAX_VALUE, "it has over 2^31 rows");
      List<Proto.ColumnOutline> outlines = new ArrayList<>();
      long next = metadata;
      for (int column = 0; column < columns; column++) {
        long entry = columnTable + (long) column * TABLE_ENTRY_BYTES;
        check(file.read(entry, Long.BYTES).getLong() == next, DAMAGED);
        ByteBuffer bytes = section(file, entry, metadata, columnTable);
        next += bytes.remaining();
        outlines.add(Proto.ColumnOutline.parseFrom(bytes));
      }
      check(
          next == columnTable
              && fields.stream().map(Proto.SchemaField::getName).distinct().count() == columns,
          DAMAGED);
      requireApart(outlines, globalSizes);
      for (int column = 0; column < columns; column++) {
        Proto.SchemaField field = fields.get(column);
        check(field.getId() == column && field.getParentId() == -1, DAMAGED);
        new ColumnCheck(field, new PageFraming(file), metadata)
            .verify(
                outlines.get(column),
                outline.getRows(),
                arrayLayouts ? ColumnCheck.Format.V2_0 : ColumnCheck.Format.V2_1);
      }
    } catch (InvalidProtocolBufferException malformed) {
      throw new DamagedFileException(DAMAGED);
    }
  }

  /**
   * The buffers lie side by side, so one with a wrong position or size runs into another. Lance
   * would decode that one's bytes, and can hang on them.
   */
  private static void requireApart(List<Proto.ColumnOutline> columns, Map<Long, Long> globalSizes) {
    NavigableMap<Long, Long> sizes = new TreeMap<>(globalSizes);
    for (Proto.ColumnOutline column : columns) {
      for (Proto.ColumnOutline.Page page : column.getPagesList()) {
        check(page.getBufferPositionsCount() == page.getBufferSizesCount(), DAMAGED);
        for (int buffer = 0; buffer < page.getBufferSizesCount(); buffer++) {
          long size = page.getBufferSizes(buffer);
          check(size == 0 || sizes.put(page.getBufferPositions(buffer), size) == null, DAMAGED);
        }
      }
    }
    long end = 0;
    for (Map.Entry<Long, Long> buffer : sizes.entrySet()) {
      check(buffer.getKey() >= end, DAMAGED);
      end = buffer.getKey() + buffer.getValue();
    }
  }

  /** Early files of format 2.0 call themselves 0.3. */
  private static boolean isFormat20(int major, int minor) {
    boolean is20 = (major == 0 && minor == 3) || (major == 2 && minor == 0);
    UnsupportedFileException.require(
        is20 || (major == 2 && (minor == 1 || minor == 2)),
        "its file format, %d.%d, is not read".formatted(major, minor));
    return is20;
  }

  private static ByteBuffer section(FileWindow file, long entry, long from, long to) {
    ByteBuffer place = locate(file, entry, from, to);
    check(place.getLong(Long.BYTES) <= MOST_METADATA_BYTES, DAMAGED);
    return file.read(place.getLong(0), (int) place.getLong(Long.BYTES));
  }

  /** A table's entry: a position and a length, which must lie between the two bounds. */
  private static ByteBuffer locate(FileWindow file, long entry, long from, long to) {
    ByteBuffer place = file.read(entry, TABLE_ENTRY_BYTES);
    long position = place.getLong(0);
    long length = place.getLong(Long.BYTES);
    check(position >= from && length >= 0 && length <= to - position, DAMAGED);
    return place;
  }
}
