package io.lanceidx.core.format;

import static io.lanceidx.core.io.DamagedFileException.check;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Timestamp;
import com.google.protobuf.WireFormat;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.table.Deletions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * One version's manifest, from its own bytes. It shows what lance-core hides: the feature flags,
 * the indexes that lance-core does not know, and the sizes of index files.
 *
 * <p>The file's last 16 bytes start with the position of the manifest. That and each other section
 * is a u32 length and a protobuf.
 */
public final class ManifestFile {
  private static final int FOOTER_BYTES = 16;
  private static final int TIME_FIELD = 7;
  private static final String DAMAGED = "its manifest is damaged";

  private final Proto.TableManifest manifest;
  private final List<Proto.IndexEntry> indexes;
  private final Proto.@Nullable TransactionRecord transaction;
  private final Map<Integer, Proto.FragmentEntry> fragments = new LinkedHashMap<>();
  private final byte[] bytes;

  public ManifestFile(byte[] bytes) {
    check(bytes.length >= FOOTER_BYTES, DAMAGED);
    this.bytes = bytes;
    try {
      manifest =
          Proto.TableManifest.parseFrom(
              section(bytes, LittleEndian.i64(bytes, bytes.length - FOOTER_BYTES)));
      indexes =
          manifest.hasIndexListPosition()
              ? Proto.IndexList.parseFrom(section(bytes, manifest.getIndexListPosition()))
                  .getSegmentsList()
              : List.of();
      long position =
          manifest.hasTransactionPosition()
              ? manifest.getTransactionPosition()
              : manifest.getLaterTransactionPosition();
      transaction =
          manifest.hasTransactionPosition() || manifest.hasLaterTransactionPosition()
              ? Proto.TransactionRecord.parseFrom(section(bytes, position))
              : null;
    } catch (InvalidProtocolBufferException malformed) {
      throw new DamagedFileException(DAMAGED);
    }
    manifest
        .getFragmentsList()
        .forEach(fragment -> fragments.put((int) fragment.getId(), fragment));
  }

  /** When the version in a manifest file was committed. Nothing else of it is parsed. */
  public static Instant committedAt(byte[] bytes) {
    check(bytes.length >= FOOTER_BYTES, DAMAGED);
    CodedInputStream fields =
        CodedInputStream.newInstance(
            section(bytes, LittleEndian.i64(bytes, bytes.length - FOOTER_BYTES)));
    try {
      for (int tag = fields.readTag(); tag != 0; tag = fields.readTag()) {
        if (WireFormat.getTagFieldNumber(tag) == TIME_FIELD) {
          Timestamp time = Timestamp.parseFrom(fields.readBytes());
          return Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
        }
        fields.skipField(tag);
      }
    } catch (IOException | DateTimeException malformed) {
      throw new DamagedFileException(DAMAGED);
    }
    throw new DamagedFileException("its manifest has no time");
  }

  private static ByteBuffer section(byte[] bytes, long position) {
    check(position >= 0 && position <= bytes.length - Integer.BYTES, DAMAGED);
    int start = (int) position + Integer.BYTES;
    int length = LittleEndian.i32(bytes, (int) position);
    check(length >= 0 && length <= bytes.length - start, DAMAGED);
    return ByteBuffer.wrap(bytes, start, length);
  }

  public long version() {
    return manifest.getVersion();
  }

  /** All that it says, the fields that are not parsed included. */
  public Proto.TableManifest content() {
    return manifest;
  }

  /** The bytes of a file like this one, with other content. Its indexes stay where they were. */
  public byte[] fileWith(Proto.TableManifest content) {
    byte[] message = content.toByteArray();
    int footer = bytes.length - FOOTER_BYTES;
    return ByteBuffer.allocate(bytes.length + Integer.BYTES + message.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(bytes, 0, footer)
        .putInt(message.length)
        .put(message)
        .putLong(footer)
        .put(bytes, footer + Long.BYTES, FOOTER_BYTES - Long.BYTES)
        .array();
  }

  /** Its content without the indexes and the transaction, which lie elsewhere in the file. */
  public Proto.TableManifest.Builder standalone() {
    return manifest.toBuilder()
        .clearIndexListPosition()
        .clearTransactionPosition()
        .clearLaterTransactionPosition()
        .clearTransactionFile();
  }

  /**
   * The folders whose files it shares. A branch names its own table as its maker spelled the path,
   * and a relative one is put right here.
   *
   * @param folder where this manifest's table or branch lies
   */
  public List<Proto.TableManifest.Base> basesOf(String folder) {
    String tree = "/tree/" + manifest.getBranch();
    if (!folder.endsWith(tree)) {
      return manifest.getBasesList();
    }
    String root = folder.substring(0, folder.length() - tree.length());
    Pattern relative =
        Pattern.compile(
            "(?:[^/:]+/)*?"
                + Pattern.quote(root.substring(root.lastIndexOf('/') + 1))
                + "(/tree/.*|)/?");
    return manifest.getBasesList().stream()
        .map(
            base -> {
              Matcher path = relative.matcher(base.getPath());
              return base.getIsTableRoot() && path.matches()
                  ? base.toBuilder().setPath(root + path.group(1)).build()
                  : base;
            })
        .toList();
  }

  /** A bit for each feature that a writer must know, or else leave the table alone. */
  public long featureFlags() {
    return manifest.getWriterFlags() | manifest.getReaderFlags();
  }

  /** Some old Lance versions gave two fragments one id. {@link #fragments} then lacks the first. */
  public boolean repeatsFragmentIds() {
    return fragments.size() < manifest.getFragmentsCount();
  }

  /** The fields directly inside one. The parent of a column is -1. */
  public List<Proto.SchemaField> childrenOf(int parentId) {
    return fields().stream().filter(field -> field.getParentId() == parentId).toList();
  }

  /** The names that lead to a field, from its column down. */
  public List<String> pathOf(Proto.SchemaField field) {
    List<String> path = new ArrayList<>();
    fields().stream()
        .filter(parent -> parent.getId() == field.getParentId())
        .findAny()
        .ifPresent(parent -> path.addAll(pathOf(parent)));
    path.add(field.getName());
    return path;
  }

  /** The paths of the fields that the table declares to tell its rows apart. */
  public List<List<String>> primaryKey() {
    return fields().stream().filter(Proto.SchemaField::getInPrimaryKey).map(this::pathOf).toList();
  }

  /** Where a fragment's deletion file lies under its table's root. */
  public static String deletionFileOf(Proto.FragmentEntry fragment) {
    Proto.DeletionEntry file = fragment.getDeletionFile();
    return Deletions.InFile.named(
            (int) fragment.getId(),
            file.getReadVersion(),
            file.getId(),
            file.getKind() == 1 ? "bin" : "arrow")
        .path();
  }

  /** The ids of the fragments that a segment covers. */
  public static Set<Integer> coverageOf(Proto.IndexEntry index) {
    return index.getFragmentIds().isEmpty()
        ? Set.of()
        : new ImmutableRoaringBitmap(ByteBuffer.wrap(index.getFragmentIds().toByteArray()))
            .stream().boxed().collect(Collectors.toSet());
  }

  /** The greatest fragment id that was ever given out or reserved. */
  public int lastFragmentId() {
    return manifest.getLastFragmentId();
  }

  /** Every column and every part of one, depth first. */
  public List<Proto.SchemaField> fields() {
    return manifest.getFieldsList();
  }

  /** Whether data files that were written for that version's schema fit this one's. */
  public boolean hasFieldsOf(ManifestFile other) {
    return withoutMetadata(fields()).equals(withoutMetadata(other.fields()));
  }

  private static List<Proto.SchemaField> withoutMetadata(List<Proto.SchemaField> fields) {
    return fields.stream()
        .map(
            field ->
                Proto.SchemaField.newBuilder()
                    .setId(field.getId())
                    .setParentId(field.getParentId())
                    .setName(field.getName())
                    .setType(field.getType())
                    .setNullable(field.getNullable())
                    .build())
        .toList();
  }

  /** The ids of a field and of all fields inside it. A data file may list just the innermost. */
  public Set<Integer> idsWithin(int fieldId) {
    Set<Integer> ids = new HashSet<>(Set.of(fieldId));
    for (Proto.SchemaField field : fields()) {
      if (ids.contains(field.getParentId())) {
        ids.add(field.getId());
      }
    }
    return ids;
  }

  /** The same for these columns. */
  public Set<Integer> idsWithin(List<String> columns) {
    return childrenOf(-1).stream()
        .filter(column -> columns.contains(column.getName()))
        .flatMap(column -> idsWithin(column.getId()).stream())
        .collect(Collectors.toSet());
  }

  /** By id, in the table's order. */
  public Map<Integer, Proto.FragmentEntry> fragments() {
    return Collections.unmodifiableMap(fragments);
  }

  /** All data files of a fragment; none if it is not in this version. */
  public List<String> filesOf(int fragmentId) {
    return fragments
        .getOrDefault(fragmentId, Proto.FragmentEntry.getDefaultInstance())
        .getFilesList()
        .stream()
        .map(Proto.DataFileEntry::getPath)
        .toList();
  }

  /**
   * The data files in which a fragment stores any of the fields; none if it is not in this version.
   */
  public List<String> filesHolding(int fragmentId, Set<Integer> fieldIds) {
    List<String> paths = new ArrayList<>();
    for (Proto.DataFileEntry file :
        fragments
            .getOrDefault(fragmentId, Proto.FragmentEntry.getDefaultInstance())
            .getFilesList()) {
      if (!Collections.disjoint(fieldIds, file.getFieldIdsList())) {
        paths.add(file.getPath());
      }
    }
    return paths;
  }

  /** Whether a later version still has a field, and has it in the same files of these fragments. */
  public boolean keepsValuesIn(ManifestFile later, int fieldId, Collection<Integer> fragmentIds) {
    Set<Integer> ids = idsWithin(fieldId);
    return later.fields().stream().filter(field -> ids.contains(field.getId())).count()
            == ids.size()
        && fragmentIds.stream()
            .allMatch(id -> filesHolding(id, ids).equals(later.filesHolding(id, ids)));
  }

  /** Every index segment, those that lance-core hides included. */
  public List<Proto.IndexEntry> indexes() {
    return indexes;
  }

  public static UUID uuidOf(Proto.IndexEntry index) {
    return uuidOf(index.getUuid());
  }

  public static UUID uuidOf(Proto.IndexEntry.Uuid uuid) {
    ByteBuffer bytes = uuid.getBytes().asReadOnlyByteBuffer();
    check(bytes.remaining() == 2 * Long.BYTES, DAMAGED);
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  /** The change that made this version, if the manifest holds it. Older ones only name its file. */
  public Optional<Proto.TransactionRecord> inlineTransaction() {
    return Optional.ofNullable(transaction);
  }

  /** Whether the change that made this version has this id. Its file is named after the id. */
  public boolean wasMadeBy(String transactionId) {
    return transaction == null
        ? transactionFile().contains(transactionId)
        : transaction.getUuid().equals(transactionId);
  }

  /** A name under {@code _transactions}, or an empty string. */
  public String transactionFile() {
    return manifest.getTransactionFile();
  }

  public long heapBytes() {
    return 1024 + 6L * bytes.length;
  }
}
