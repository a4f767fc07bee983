package io.lanceidx.core.indexing;

import com.google.protobuf.InvalidProtocolBufferException;
import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.Head;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.StagedChange;
import io.lanceidx.core.storage.StagedSegment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.security.SecureRandom;
import java.util.List;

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

  static IndexDraft of(Engine engine, TableVersion base) {
    ManifestFile source = Head.at(engine, base).manifest();
    long number = new SecureRandom().nextLong(1L << 62) | Long.MIN_VALUE;
    Proto.TableManifest.Builder copy = source.content().toBuilder().setVersion(number);
    source.content().getSettingsMap().keySet().stream()
        .filter(key -> key.startsWith("lance.auto_cleanup."))
        .forEach(copy::removeSettings);
    IndexDraft draft =
        new IndexDraft(
            base.location(), base.version(), number, new Value.Bytes(copy.build().toByteArray()));
    TableFiles.toChange(base.location()).write(draft.manifestPath(), source.fileWith(copy.build()));
    return draft;
  }

  /** Throws what Lance does, unless it has got as far as its transaction. */
  void run(Runnable work) {
    try {
      work.run();
    } catch (LanceIdxException failure) {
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
            Proto.TransactionRecord.parseFrom(TableFiles.toChange(table).readAll(path));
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
    return TableFiles.toChange(table).list(TRANSACTIONS).stream()
        .filter(name -> name.startsWith(Long.toUnsignedString(number) + "-"))
        .map(name -> TRANSACTIONS + "/" + name)
        .toList();
  }

  private String manifestPath() {
    return ManifestNames.FOLDER + "/d" + Long.toUnsignedString(number) + ManifestNames.SUFFIX;
  }

  @Override
  public void close() {
    TableFiles files = TableFiles.toChange(table);
    files.delete(manifestPath());
    files.deleteAll(transactions());
  }
}
