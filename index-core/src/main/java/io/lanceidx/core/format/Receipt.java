package io.lanceidx.core.format;

import com.google.protobuf.InvalidProtocolBufferException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * A file in an index segment's folder that says which data files the segment has agreed with. It is
 * a protobuf and then its CRC-32C. It needs no commit, outlives old manifests, and goes with the
 * segment.
 */
public final class Receipt {
  public static final String FILE = "lance_idx.receipt";
  private static final int FORMAT_VERSION = 1;

  private Receipt() {}

  /**
   * An empty one if it is damaged, of another format version, or was copied from another segment.
   */
  public static ReceiptProto.Receipt parse(byte[] bytes, UUID segment) {
    ReceiptProto.Receipt none = ReceiptProto.Receipt.getDefaultInstance();
    int length = bytes.length - Integer.BYTES;
    if (length < 0 || checksum(bytes, length) != LittleEndian.i32(bytes, length)) {
      return none;
    }
    try {
      ReceiptProto.Receipt receipt =
          ReceiptProto.Receipt.parseFrom(ByteBuffer.wrap(bytes, 0, length));
      return receipt.getFormatVersion() == FORMAT_VERSION
              && receipt.getSegment().equals(segment.toString())
          ? receipt
          : none;
    } catch (InvalidProtocolBufferException malformed) {
      return none;
    }
  }

  public static byte[] toBytes(UUID segment, ReceiptProto.Receipt.Builder content) {
    byte[] message =
        content
            .setFormatVersion(FORMAT_VERSION)
            .setSegment(segment.toString())
            .build()
            .toByteArray();
    return ByteBuffer.allocate(message.length + Integer.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(message)
        .putInt(checksum(message, message.length))
        .array();
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
