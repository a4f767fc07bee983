package io.lanceidx.core.change;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ReceiptProto;
import io.lanceidx.core.history.CommitNotes;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of a writer's numbered batches, such as a stream's. A change that is committed as a batch
 * lands only if the table has none of that writer's with this number or a higher one.
 */
public record WriterBatch(String writer, long number) {
  private static final Logger LOG = LoggerFactory.getLogger(WriterBatch.class);

  /** Commits the change, as a batch if it is one. */
  public static void commit(Engine engine, Change change, Optional<WriterBatch> batch) {
    batch.ifPresentOrElse(
        numbered -> numbered.commit(engine, change), () -> Committer.commit(engine, change));
  }

  private void commit(Engine engine, Change change) {
    WriterProgress progress = new WriterProgress(engine, change.table(), writer);
    Once once = new Once(change, this, progress);
    long version = Committer.commit(engine, once);
    try {
      if (once.landed <= number) {
        progress.write(ReceiptProto.WriterReceipt.newBuilder().setAsOf(version).setLanded(number));
      }
    } catch (FailedReadException historyStillTells) {
      LOG.warn(
          "The receipt of {} in {} could not be written.", this, change.table(), historyStillTells);
    }
  }

  private static final class Once implements Change {
    private final Change change;
    private final WriterBatch batch;
    private final WriterProgress progress;

    /** The writer's last batch before this one's commit. */
    private long landed = -1;

    Once(Change change, WriterBatch batch, WriterProgress progress) {
      this.change = change;
      this.batch = batch;
      this.progress = progress;
    }

    @Override
    public TableLocation table() {
      return change.table();
    }

    @Override
    public Operation planOn(Head latest) {
      ReceiptProto.WriterReceipt known = withReceipt(() -> progress.at(latest));
      landed = known.hasLanded() ? known.getLanded() : -1;
      if (landed >= batch.number) {
        LOG.warn(
            "Lance table {} already has batch {} of writer '{}', so batch {} is skipped.",
            table(),
            landed,
            batch.writer,
            batch.number);
        return new Operation.None();
      }
      if (known.getAsOf() < latest.id().number() && known.getBegun() >= batch.number) {
        throw latest.refusal(
            "batch %d of writer '%s' may have landed, and another tool has removed the versions that would tell. Look for its rows. If they are missing, delete the file %s and write it again"
                .formatted(batch.number, batch.writer, progress.path()));
      }
      Operation operation =
          begun(
              change.planOn(latest),
              known.toBuilder().setAsOf(Math.max(known.getAsOf(), latest.id().number())));
      // Lance would move an append past the same batch of a second process.
      return operation instanceof Operation.Append append
          ? new Operation.Update(List.of(), append.rows())
          : operation;
    }

    @Override
    public Operation planOnNothing() {
      return begun(change.planOnNothing(), ReceiptProto.WriterReceipt.newBuilder());
    }

    private Operation begun(Operation operation, ReceiptProto.WriterReceipt.Builder known) {
      return withReceipt(
          () -> {
            progress.write(known.setBegun(batch.number));
            return operation;
          });
    }

    private <T> T withReceipt(Callable<T> work) {
      return Failures.call(
          "Can't keep track of writer '%s' in Lance table %s".formatted(batch.writer, table()),
          table(),
          work);
    }

    @Override
    public Map<String, String> notes() {
      Map<String, String> notes = new HashMap<>(change.notes());
      notes.putAll(CommitNotes.ofBatch(batch.writer, batch.number));
      return notes;
    }

    /** One that takes the batch back says so, or the batch would be skipped when it comes again. */
    @Override
    public Optional<Correction> correctionOf(ManifestFile planned, ManifestFile version) {
      return change
          .correctionOf(planned, version)
          .map(
              correction ->
                  correction.change() instanceof StrayRows stray
                          && correction.failure().apply(version.version()).isPresent()
                      ? new Correction(
                          stray.noting(CommitNotes.ofBatch(batch.writer, landed)),
                          correction.failure())
                      : correction);
    }

    @Override
    public void discard() {
      change.discard();
      if (change instanceof CreateTable && !progress.engine().snapshots().exists(table())) {
        TableFiles.toChange(table()).delete(progress.path());
      }
    }
  }
}
