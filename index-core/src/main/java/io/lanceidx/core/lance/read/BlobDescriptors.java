package io.lanceidx.core.lance.read;

import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.lance.BlobFile;
import org.lance.Dataset;

/** What a scan gives for a column of blobs: for each row, where its bytes lie. */
public final class BlobDescriptors {
  /** The kind of a blob of file format 2.2 that is only a link to a file elsewhere. */
  private static final int LINK = 3;

  private final StructVector descriptors;
  private final long[] positions;
  private final long[] sizes;

  public BlobDescriptors(FieldVector scanned) {
    this.descriptors = (StructVector) scanned;
    this.positions = ArrowBatches.longs(descriptors.getChild("position"));
    this.sizes = ArrowBatches.longs(descriptors.getChild("size"));
  }

  /**
   * Before file format 2.2, a NULL is written as no bytes at a position other than 0. Lance turns
   * that into a NULL descriptor only in format 2.1, and only if a file's first batch had a NULL
   * too.
   */
  public boolean isNull(int row) {
    return descriptors.isNull(row)
        || (isOfOlderFormat()
            && sizes[row] == 0
            && (positions[row] == 1 || positions[row] == 1 << 16));
  }

  /**
   * In file format 2.2, lance-core writes a NULL as it does an empty blob at the start of a file.
   */
  public boolean survivesACopy(int row) {
    return isOfOlderFormat()
        || !(descriptors.isNull(row) || isLink(row) || (positions[row] == 0 && sizes[row] == 0));
  }

  private boolean isOfOlderFormat() {
    return descriptors.size() == 2;
  }

  public long bytes(int row) {
    return isNull(row) ? 0 : sizes[row];
  }

  private boolean isLink(int row) {
    return !isNull(row)
        && descriptors.getChild("kind") instanceof BaseIntVector kinds
        && kinds.getValueAsLong(row) == LINK;
  }

  /**
   * Like the next method, from a table that shares files. False, with nothing visited, for blobs of
   * file format 2.2.
   */
  boolean fetch(
      SharedBlobs source, FieldVector rowAddresses, int[] rows, ObjIntConsumer<byte[]> visitor) {
    long[] addresses = ArrowBatches.longs(rowAddresses);
    for (int at = 0; at < rows.length && isOfOlderFormat(); at++) {
      if (!isNull(rows[at])) {
        visitor.accept(
            source.read(addresses[rows[at]], positions[rows[at]], Math.toIntExact(sizes[rows[at]])),
            at);
      }
    }
    return isOfOlderFormat();
  }

  /**
   * Visits the bytes of each of the rows that is not NULL, with its position among them. {@code
   * rowIds} has every row's.
   */
  public void fetch(
      Dataset dataset,
      String column,
      FieldVector rowIds,
      int[] rows,
      ObjIntConsumer<byte[]> visitor)
      throws IOException {
    long[] ids = ArrowBatches.longs(rowIds);
    IntPredicate isFetched = row -> bytes(row) > 0 || isLink(row);
    List<Long> wanted = Arrays.stream(rows).filter(isFetched).mapToObj(row -> ids[row]).toList();
    List<BlobFile> files = wanted.isEmpty() ? List.of() : dataset.takeBlobs(wanted, column);
    try {
      if (files.size() != wanted.size()) {
        throw new IOException("Lance skipped blobs of column " + column);
      }
      Iterator<BlobFile> next = files.iterator();
      for (int position = 0; position < rows.length; position++) {
        BlobFile file = isFetched.test(rows[position]) ? next.next() : null;
        if (!isNull(rows[position])) {
          visitor.accept(file == null || file.size() == 0 ? new byte[0] : file.read(), position);
        }
      }
    } finally {
      for (BlobFile file : files) {
        file.close();
      }
    }
  }
}
