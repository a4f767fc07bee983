package io.lanceidx.spark.catalog;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.CreateTable;
import io.lanceidx.core.change.ReplaceTable;
import io.lanceidx.core.change.WriterBatch;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.spark.options.Options;
import io.lanceidx.spark.write.FragmentsWrite;
import io.lanceidx.spark.write.NewTables;
import io.lanceidx.spark.write.RowWrites;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * A table that {@code CREATE} or {@code REPLACE} is making. It appears with all its rows in one
 * commit, or not at all.
 */
public final class PendingTable implements StagedTable, SupportsWrite {
  /**
   * The write option by which a statement says IF NOT EXISTS, which Spark does not tell a catalog.
   */
  public static final String IF_NOT_EXISTS = "__if_not_exists";

  /** What the commit does to a table that is there by then. */
  public enum IfPresent {
    FAIL,
    KEEP,
    REPLACE
  }

  /** The name in a catalog under which it is to appear. */
  public interface Name {
    /** False once a DROP has taken the name or its namespace away. */
    boolean isHeld();

    /** The write has failed. */
    default void release() {}
  }

  private final Options options;
  private final StructType columns;
  private final Map<String, String> properties;
  private final Name name;
  private IfPresent ifPresent;
  private WriteTarget target;
  private StagedFragments rows = StagedFragments.NONE;
  private Optional<WriterBatch> batch = Optional.empty();

  /**
   * Whether its write has replaced only a part of the table that was there, and committed that
   * itself.
   */
  private boolean isLeftInPlace;

  public PendingTable(
      Options options,
      StructType columns,
      Map<String, String> properties,
      IfPresent ifPresent,
      Name name) {
    this.properties = properties;
    this.name = name;
    this.options = options;
    this.columns = columns;
    this.ifPresent = ifPresent;
    this.target = NewTables.targetOf(options, columns);
  }

  /** For a table that no catalog of ours names. */
  static PendingTable atPath(Options options, StructType columns, IfPresent ifPresent) {
    return new PendingTable(options, columns, Map.of(), ifPresent, () -> true);
  }

  @Override
  public String name() {
    return target.location().uri();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires it.
  public StructType schema() {
    return columns;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    Options all = options.withThoseOfChange(info.options());
    if (ifPresent == IfPresent.REPLACE) {
      all.requiringSaveMode(SaveMode.Overwrite);
      isLeftInPlace =
          all.replacedPart().isPresent() && Engine.ofJvm().snapshots().exists(target.location());
    } else if (info.options().containsKey(IF_NOT_EXISTS)) {
      ifPresent = IfPresent.KEEP;
    }
    return new SupportsTruncate() {
      @Override
      public WriteBuilder truncate() {
        return this;
      }

      @Override
      public Write build() {
        if (isLeftInPlace) {
          return RowWrites.to(all).overwriting(info.schema());
        }
        target = NewTables.targetOf(all, columns);
        return new FragmentsWrite(target, info.schema(), all, PendingTable.this::hold);
      }
    };
  }

  /** The write of a stream's first batch, which commits the table as no statement does. */
  FragmentsWrite firstBatch(StructType given) {
    return new FragmentsWrite(
        target,
        given,
        options,
        (staged, number) -> {
          hold(staged, number);
          commitStagedChanges();
        });
  }

  private void hold(StagedFragments staged, Optional<WriterBatch> number) {
    rows = staged;
    batch = number;
  }

  @Override
  public void commitStagedChanges() {
    if (!isLeftInPlace && !commit() && ifPresent == IfPresent.FAIL) {
      throw new LanceIdxException(
          "Lance table %s already exists: another writer has just made it.".formatted(name()));
    }
  }

  /**
   * False, with nothing changed, if another writer has made the table and it is not to be replaced.
   */
  public boolean commit() {
    if (!name.isHeld()) {
      rows.discard(target.location());
      throw dropped();
    }
    try {
      WriterBatch.commit(
          Engine.ofJvm(),
          ifPresent == IfPresent.REPLACE
              ? new ReplaceTable(target, rows, properties)
              : new CreateTable(target, rows, properties),
          batch);
    } catch (CreateTable.TableExists lost) {
      return false;
    }
    if (!name.isHeld()) {
      throw dropped();
    }
    return true;
  }

  public LanceIdxException dropped() {
    return new LanceIdxException(
        "Can't make Lance table %s: it or its namespace was dropped while the rows were written. Run the statement again."
            .formatted(name()));
  }

  /** A failed write has removed its own files, and a failed commit may have landed after all. */
  @Override
  public void abortStagedChanges() {
    name.release();
  }
}
