package io.lanceidx.core.lance.write;

import com.google.protobuf.InvalidProtocolBufferException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.security.SecureRandom;
import java.util.List;
import java.util.function.Consumer;
import org.lance.Dataset;

/**
 * Lets Lance do index work that it insists on committing itself, without that commit. Lance's own
 * would be moved past other writers unchecked, and would run the table's cleanup.
 *
 * <p>Lance works on a copy of a version's manifest that has a <em>detached</em> number, and so is
 * no part of the table's history. It writes the index files and its transaction, and then refuses
 * to commit on such a version. The transaction tells what is to be committed.
 */
record IndexDraft(TableLocation table, long builtFrom, long number, Value.Bytes manifest)
    implements Serializable, AutoCloseable {
  private static final String TRANSACTIONS = "_transactions";

  static IndexDraft of(TableVersion base) {
    ManifestFile source = CommitGuard.manifestOf(base);
    long number = new SecureRandom().nextLong(1L << 62) | Long.MIN_VALUE;
    Proto.TableManifest.Builder copy = source.content().toBuilder().setVersion(number);
    source.content().getSettingsMap().keySet().stream()
        .filter(key -> key.startsWith("lance.auto_cleanup."))
        .forEach(copy::removeSettings);
    IndexDraft draft =
        new IndexDraft(
            base.location(), base.version(), number, new Value.Bytes(copy.build().toByteArray()));
    CommitGuard.filesOf(base.location()).write(draft.manifestPath(), source.fileWith(copy.build()));
    return draft;
  }

  /** Throws what Lance does, unless it has got as far as its transaction. */
  void run(Consumer<Dataset> work) {
    try (Dataset draft = Datasets.openAs(table, manifest.value())) {
      work.accept(draft);
    } catch (Exception failure) { // Native code throws IOException without declaring it.
      if (transactions().isEmpty()) {
        throw failure;
      }
    }
  }

  /** What the work would have committed. */
  StagedChange result() {
    Proto.TransactionRecord.IndexChange.Builder change =
        Proto.TransactionRecord.IndexChange.newBuilder();
    for (String path : transactions()) {
      try {
        Proto.TransactionRecord transaction =
            Proto.TransactionRecord.parseFrom(CommitGuard.filesOf(table).readAll(path));
        DamagedFileException.check(
            transaction.hasIndexChange(),
            "Lance's record of it is cut short. The disk may be full");
        change.mergeFrom(transaction.getIndexChange());
      } catch (InvalidProtocolBufferException malformed) {
        throw new DamagedFileException("Lance's record of it is damaged. The disk may be full");
      }
    }
    return new StagedChange(
        change.getAddedList().stream().map(entry -> StagedSegment.of(entry, builtFrom)).toList(),
        change.getRemovedList().stream().map(ManifestFile::uuidOf).toList());
  }

  private List<String> transactions() {
    return CommitGuard.filesOf(table).list(TRANSACTIONS).stream()
        .filter(name -> name.startsWith(Long.toUnsignedString(number) + "-"))
        .map(name -> TRANSACTIONS + "/" + name)
        .toList();
  }

  private String manifestPath() {
    return ManifestNames.FOLDER + "/d" + Long.toUnsignedString(number) + ManifestNames.SUFFIX;
  }

  @Override
  public void close() {
    TableFiles files = CommitGuard.filesOf(table);
    files.delete(manifestPath());
    files.deleteAll(transactions());
  }
}
