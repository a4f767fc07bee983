package io.lanceidx.core.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.format.Receipt;
import io.lanceidx.core.format.ReceiptProto;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.io.MissingFileException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.table.TableLocation;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * How far a writer of numbered batches has come in one table. Each of its commits notes its batch,
 * but a cleanup removes old versions. So a receipt says which batch was the last as of some
 * version, and only the history after that is needed. It is written before and after each commit.
 */
public record WriterProgress(Engine engine, TableLocation table, String writer) {
  private static final String FOLDER = "_writers";

  /**
   * Brings each receipt that waits for the outcome of a commit up to the latest version, so that
   * the others may expire.
   */
  public static void settleAll(Engine engine, TableLocation table) {
    Head latest = Head.latest(engine, table).orElseThrow(table::noTable);
    TableFiles files = TableFiles.toChange(table);
    files.list(FOLDER).stream()
        .filter(name -> name.endsWith(Receipt.FILE))
        .flatMap(name -> Receipt.ofAnyWriter(files.readAll(FOLDER + "/" + name)).stream())
        .filter(ReceiptProto.WriterReceipt::hasBegun)
        .map(receipt -> new WriterProgress(engine, table, receipt.getWriter()))
        .forEach(writer -> writer.write(writer.at(latest).toBuilder()));
  }

  /**
   * As of that version, or of an earlier one if the history between them is gone and a batch may
   * have landed in it.
   */
  ReceiptProto.WriterReceipt at(Head latest) {
    long now = latest.id().number();
    ReceiptProto.WriterReceipt stored =
        stored().orElse(ReceiptProto.WriterReceipt.newBuilder().setAsOf(now).build());
    ManifestHistory history = latest.history();
    for (long version = now; version > stored.getAsOf(); version--) {
      Optional<Proto.TransactionRecord> commit = history.transactionOf(version);
      if (commit.isEmpty()) {
        return stored.hasBegun() ? stored : stored.toBuilder().setAsOf(now).build();
      }
      OptionalLong batch = CommitNotes.batchOf(commit.get(), writer);
      if (batch.isPresent()) {
        return stored.toBuilder().setAsOf(now).setLanded(batch.getAsLong()).build();
      }
    }
    return stored.toBuilder().setAsOf(Math.max(now, stored.getAsOf())).build();
  }

  private Optional<ReceiptProto.WriterReceipt> stored() {
    byte[] bytes;
    try {
      bytes = TableFiles.toChange(table).readAll(path());
    } catch (MissingFileException newWriter) {
      return Optional.empty();
    }
    // Without a usable one, only the whole history tells.
    return Optional.of(
        Receipt.parse(bytes, writer)
            .orElse(ReceiptProto.WriterReceipt.newBuilder().setBegun(Long.MAX_VALUE).build()));
  }

  void write(ReceiptProto.WriterReceipt.Builder receipt) {
    TableFiles.toChange(table).write(path(), Receipt.toBytes(writer, receipt));
  }

  /** Under the table's root. */
  String path() {
    return "%s/%s.%s"
        .formatted(FOLDER, UUID.nameUUIDFromBytes(writer.getBytes(UTF_8)), Receipt.FILE);
  }
}
