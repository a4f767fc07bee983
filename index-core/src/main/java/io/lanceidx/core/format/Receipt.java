package io.lanceidx.core.format;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * The small files that lance-idx keeps in a table. Each is a protobuf and then its CRC-32C. They
 * need no commit, and outlive old manifests.
 */
public final class Receipt {
  /** In an index segment's folder. It says which data files the segment has agreed with. */
  public static final String FILE = "lance_idx.receipt";

  private static final int FORMAT_VERSION = 1;

  private Receipt() {}

  /**
   * An empty one if it is damaged, of another format version, or was copied from another segment.
   */
  public static ReceiptProto.Receipt parse(byte[] bytes, UUID segment) {
    return unsealed(bytes, ReceiptProto.Receipt.parser())
        .filter(
            receipt ->
                receipt.getFormatVersion() == FORMAT_VERSION
                    && receipt.getSegment().equals(segment.toString()))
        .orElse(ReceiptProto.Receipt.getDefaultInstance());
  }

  /** Empty if it is damaged, of another format version, or another writer's. */
  public static Optional<ReceiptProto.WriterReceipt> parse(byte[] bytes, String writer) {
    return ofAnyWriter(bytes).filter(receipt -> receipt.getWriter().equals(writer));
  }

  public static Optional<ReceiptProto.WriterReceipt> ofAnyWriter(byte[] bytes) {
    return unsealed(bytes, ReceiptProto.WriterReceipt.parser())
        .filter(receipt -> receipt.getFormatVersion() == FORMAT_VERSION);
  }

  public static byte[] toBytes(UUID segment, ReceiptProto.Receipt.Builder content) {
    return sealed(
        content
            .setFormatVersion(FORMAT_VERSION)
            .setSegment(segment.toString())
            .build()
            .toByteArray());
  }

  public static byte[] toBytes(String writer, ReceiptProto.WriterReceipt.Builder content) {
    return sealed(content.setFormatVersion(FORMAT_VERSION).setWriter(writer).build().toByteArray());
  }

  private static <T> Optional<T> unsealed(byte[] bytes, Parser<T> parser) {
    int length = bytes.length - Integer.BYTES;
    try {
      return length < 0 || checksum(bytes, length) != LittleEndian.i32(bytes, length)
          ? Optional.empty()
          : Optional.of(parser.parseFrom(bytes, 0, length));
    } catch (InvalidProtocolBufferException malformed) {
      return Optional.empty();
    }
  }

  private static byte[] sealed(byte[] message) {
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
