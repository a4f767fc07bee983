package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.table.Fragment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Reads the deleted offsets of a fragment from either kind of deletion file. */
public final class DeletionVectors {
  private static final byte[] ARROW_MAGIC = "ARROW1".getBytes(UTF_8);
  private static final int CONTINUATION = -1;
  private static final long NOT_COMPRESSED = -1;
  private static final String DAMAGED = "it is damaged";

  private DeletionVectors() {}

  /** The offsets, checked against the number of deleted rows that the manifest gives. */
  public static ImmutableRoaringBitmap parse(String fileName, byte[] bytes, Fragment fragment) {
    int expected = fragment.physicalRows() - fragment.liveRows();
    ImmutableRoaringBitmap deleted =
        fileName.endsWith(".bin") ? fromRoaring(bytes) : fromArrow(bytes, expected);
    check(
        deleted.getLongCardinality() == expected
            && deleted.rangeCardinality(0, fragment.physicalRows()) == expected,
        "it disagrees with the manifest");
    return deleted;
  }

  private static ImmutableRoaringBitmap fromRoaring(byte[] bytes) {
    check(new Containers().validate(bytes, 0, bytes.length) == bytes.length, DAMAGED);
    return new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes));
  }

  /**
   * An Arrow IPC file of one uint32 column, unsorted and usually zstd-compressed. Only its metadata
   * goes through Arrow: a stock Spark 3.5 or 4.0 has no Arrow compression module, and Arrow's
   * reader allocates whatever size a damaged file asks for.
   */
  private static ImmutableRoaringBitmap fromArrow(byte[] bytes, int expected) {
    int magic = ARROW_MAGIC.length;
    check(
        bytes.length > 2 * magic + 4
            && Arrays.equals(bytes, 0, magic, ARROW_MAGIC, 0, magic)
            && Arrays.equals(bytes, bytes.length - magic, bytes.length, ARROW_MAGIC, 0, magic),
        "it is truncated, or is no Arrow file");
    try {
      int footerEnd = bytes.length - magic - 4;
      int footerLength = LittleEndian.i32(bytes, footerEnd);
      Footer footer = Footer.getRootAsFooter(slice(bytes, footerEnd - footerLength, footerLength));
      MutableRoaringBitmap deleted = new MutableRoaringBitmap();
      int left = expected;
      for (int i = 0; i < footer.recordBatchesLength(); i++) {
        int[] offsets = offsets(bytes, footer.recordBatches(i), left);
        Arrays.sort(offsets);
        deleted.add(offsets);
        left -= offsets.length;
      }
      return deleted;
    } catch (DamagedFileException worded) {
      throw worded;
    } catch (RuntimeException outOfBounds) {
      throw new DamagedFileException(DAMAGED);
    }
  }

  private static int[] offsets(byte[] bytes, Block block, int most) {
    ByteBuffer metadata = slice(bytes, block.offset(), block.metaDataLength());
    metadata.position(metadata.getInt(0) == CONTINUATION ? 8 : 4);
    RecordBatch batch = (RecordBatch) Message.getRootAsMessage(metadata).header(new RecordBatch());
    check(batch.length() >= 0 && batch.length() <= most, "it disagrees with the manifest");
    int[] offsets = new int[(int) batch.length()];
    if (offsets.length == 0) {
      return offsets;
    }
    check(batch.buffersLength() == 2, DAMAGED);
    Buffer values = batch.buffers(1);
    ByteBuffer data =
        slice(bytes, block.offset() + block.metaDataLength() + values.offset(), values.length());
    long plainLength = batch.compression() == null ? NOT_COMPRESSED : data.getLong();
    if (plainLength != NOT_COMPRESSED) {
      check(batch.compression().codec() == CompressionType.ZSTD, "its compression is not known");
      check(plainLength >= 0 && plainLength <= 4L * offsets.length + 64, DAMAGED);
      byte[] compressed = new byte[data.remaining()];
      data.get(compressed);
      byte[] plain = Zstd.decompress(compressed, (int) plainLength);
      data = slice(plain, 0, plain.length);
    }
    data.asIntBuffer().get(offsets);
    return offsets;
  }

  private static ByteBuffer slice(byte[] bytes, long start, long length) {
    return ByteBuffer.wrap(bytes)
        .slice(Math.toIntExact(start), Math.toIntExact(length))
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
