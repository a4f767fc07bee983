package io.lanceidx.core.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ReceiptProto;
import io.lanceidx.core.retention.Expiry;
import io.lanceidx.core.retention.TableRemoval;
import io.lanceidx.core.storage.DataReader;
import io.lanceidx.core.storage.GivenColumns;
import io.lanceidx.core.storage.NameRule;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.RowValues;
import io.lanceidx.core.storage.RowWriter;
import io.lanceidx.core.storage.StagedDeletion;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import io.lanceidx.core.value.BatchStream;
import io.lanceidx.core.value.ColumnValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The commit protocol, on real tables. */
class CommitterTest {
  private final Engine engine = Engine.ofJvm();
  private final TableBuilder built =
      TableBuilder.create(TableBuilder.column("n", TableBuilder.INT)).appendValues(1, 2, 3);
  private final TableLocation table = TableLocation.of(built.path());
  private final Snapshot base = engine.snapshots().latest(table);

  @Test
  void aReplayLandsNothingAndLeavesNoFile() {
    Optional<WriterBatch> batch = Optional.of(new WriterBatch("a", 0));
    WriterBatch.commit(engine, new AppendRows(base.table(), staged(4)), batch);
    built.appendValues(5);

    WriterBatch.commit(engine, new AppendRows(base.table(), staged(4)), batch);
    assertThat(values()).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(built.path().resolve("data").toFile().list()).hasSize(3);
  }

  @Test
  void aBatchLandsOnceThoughItsWriterDiedBeforeItsReceipt() {
    landWithoutReceipt(0);
    built.appendValues(5);
    Expiry.run(engine, table, Long.MAX_VALUE);
    WriterBatch.commit(
        engine,
        new AppendRows(engine.snapshots().latest(table).table(), staged(4)),
        Optional.of(new WriterBatch("a", 0)));
    assertThat(values()).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void aBatchIsRefusedWhereNothingTellsWhetherItLanded() {
    landWithoutReceipt(0);
    built.appendValues(5).cleanUp();
    TableVersion latest = engine.snapshots().latest(table).table();
    assertThatThrownBy(
            () ->
                WriterBatch.commit(
                    engine,
                    new AppendRows(latest, staged(4)),
                    Optional.of(new WriterBatch("a", 0))))
        .hasMessageContaining("may have landed");
    WriterBatch.commit(
        engine, new AppendRows(latest, staged(6)), Optional.of(new WriterBatch("a", 1)));
    assertThat(values()).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
  }

  private void landWithoutReceipt(long batch) {
    WriterBatch.commit(
        engine, new AppendRows(base.table(), staged(4)), Optional.of(new WriterBatch("a", batch)));
    new WriterProgress(engine, table, "a")
        .write(
            ReceiptProto.WriterReceipt.newBuilder()
                .setAsOf(base.table().version())
                .setBegun(batch));
  }

  /** The second lands after the first has been checked, where only Lance still looks. */
  @Test
  void twoInsertsOfOneKeyNeverBothLandEvenInTheLastInstant() {
    Function<Integer, Change> insert =
        value ->
            new UpdateRows(
                base.table(), new DeletedRows(), List.of(), staged(value), Rivals.ALL, "merge");
    Change first = insert.apply(4);
    assertThatThrownBy(
            () ->
                Committer.commit(
                    engine,
                    planning(
                        latest -> {
                          Operation operation = first.planOn(latest);
                          Committer.commit(engine, insert.apply(5));
                          return operation;
                        })))
        .isInstanceOf(OvertakenException.class);
    assertThat(values()).containsExactly(1L, 2L, 3L, 5L);
  }

  @Test
  void oneVersionDeletesAndAddsRowsWithTheFilesThatATaskWrote() {
    DeletedRows rows = rowAt(1);
    StagedDeletion written = rows.in(base).get(0).write(engine);
    built.appendValues(4);

    long version =
        Committer.commit(
            engine,
            new UpdateRows(base.table(), rows, List.of(written), staged(9), Rivals.NONE, "update"));
    assertThat(version).isEqualTo(base.table().version() + 2);
    assertThat(values()).containsExactly(1L, 3L, 4L, 9L);
    assertThat(engine.snapshots().latest(table).fragments().get(0).deletions())
        .isEqualTo(new Deletions.InFile(written.path().orElseThrow()));
  }

  @Test
  void aTasksFileIsWrittenAgainIfItsFragmentHasLostAnotherRow() {
    DeletedRows rows = rowAt(1);
    StagedDeletion written = rows.in(base).get(0).write(engine);
    built.delete("n = 1");

    Committer.commit(
        engine,
        new UpdateRows(
            base.table(), rows, List.of(written), StagedFragments.NONE, Rivals.NONE, "delete"));
    assertThat(values()).containsExactly(3L);
  }

  @Test
  void aConflictChangesNothingAndLeavesNoFile() {
    built.delete("n = 2");

    assertThatThrownBy(
            () ->
                Committer.commit(
                    engine,
                    new UpdateRows(
                        base.table(), rowAt(1), List.of(), staged(9), Rivals.NONE, "update")))
        .isInstanceOf(OvertakenException.class);
    assertThat(values()).containsExactly(1L, 3L);
    assertThat(built.path().resolve("data").toFile().list()).hasSize(1);
    assertThat(built.path().resolve("_deletions").toFile().list()).hasSize(1);
  }

  @Test
  void aLostRaceIsPlannedAgain() {
    Change delete = UpdateRows.deleting(base.table(), rowAt(0));
    AtomicInteger attempts = new AtomicInteger();

    Committer.commit(
        engine,
        planning(
            latest -> {
              Operation operation = delete.planOn(latest);
              if (attempts.incrementAndGet() == 1) {
                built.delete("n = 3");
              }
              return operation;
            }));
    assertThat(attempts).hasValue(2);
    assertThat(values()).containsExactly(2L);
  }

  @Test
  void aCommitJustAfterADropDoesNotBringTheTableBack() {
    assertThatThrownBy(
            () ->
                Committer.commit(
                    engine,
                    planning(
                        latest -> {
                          latest.manifest();
                          TableRemoval.run(table);
                          return new Operation.ReserveIds(1);
                        })))
        .isInstanceOf(LanceIdxException.class);
    assertThat(engine.snapshots().exists(table)).isFalse();
  }

  /** As if the drop had come between Lance's last look at the table and its write. */
  @Test
  void aVersionThatHasNeitherAPastNorItsFilesIsTakenBack() {
    built.cleanUp();
    new DroppedTable(engine, table).takeBack(2);
    TestTables.delete(built.path().resolve("data"));

    assertThatThrownBy(() -> new DroppedTable(engine, table).takeBack(2))
        .hasMessageContaining("dropped meanwhile");
    assertThat(engine.snapshots().exists(table)).isFalse();
  }

  private Change planning(Function<Head, Operation> plan) {
    return new Change() {
      @Override
      public TableLocation table() {
        return table;
      }

      @Override
      public Operation planOn(Head latest) {
        return plan.apply(latest);
      }
    };
  }

  private static DeletedRows rowAt(long address) {
    DeletedRows rows = new DeletedRows();
    rows.add(address);
    return rows;
  }

  /** One row, in a file of its own. */
  private StagedFragments staged(int value) {
    RowValues row =
        (RowValues)
            java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {RowValues.class},
                (self, getter, position) ->
                    getter.getName().equals("isNull") ? (Object) false : value);
    try (RowWriter writer =
        engine
            .storage()
            .writes()
            .open(
                AppendRows.targetIn(engine, engine.snapshots().latest(table).table()),
                new GivenColumns(base.table().schema(), Set.of(), NameRule.EXACT),
                100)) {
      writer.write(row);
      return writer.finish();
    }
  }

  private List<Long> values() {
    Snapshot latest = engine.snapshots().latest(table);
    List<Long> values = new ArrayList<>();
    try (DataReader data = engine.storage().reads().data(latest.table());
        BatchStream batches =
            data.scan(
                latest.fragments(),
                List.of(latest.table().column(List.of("n")).orElseThrow()),
                100)) {
      batches.forEach(
          batch ->
              Arrays.stream(((ColumnValues.Longs) batch.columns().get(0)).values())
                  .forEach(values::add));
    }
    return values;
  }
}
