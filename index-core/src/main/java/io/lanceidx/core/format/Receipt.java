package io.lanceidx.core.format;

import com.google.protobuf.InvalidProtocolBufferException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.List;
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

  /** No entries if it is damaged, of another format version, or was copied from another segment. */
  public static List<ReceiptProto.Receipt.Fragment> parse(byte[] bytes, UUID segment) {
    int length = bytes.length - Integer.BYTES;
    if (length < 0 || checksum(bytes, length) != LittleEndian.i32(bytes, length)) {
      return List.of();
    }
    try {
      ReceiptProto.Receipt receipt =
          ReceiptProto.Receipt.parseFrom(ByteBuffer.wrap(bytes, 0, length));
      return receipt.getFormatVersion() == FORMAT_VERSION
              && receipt.getSegment().equals(segment.toString())
          ? receipt.getFragmentsList()
          : List.of();
    } catch (InvalidProtocolBufferException malformed) {
      return List.of();
    }
  }

  public static byte[] toBytes(UUID segment, Collection<ReceiptProto.Receipt.Fragment> entries) {
    byte[] message =
        ReceiptProto.Receipt.newBuilder()
            .setFormatVersion(FORMAT_VERSION)
            .setSegment(segment.toString())
            .addAllFragments(entries)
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
