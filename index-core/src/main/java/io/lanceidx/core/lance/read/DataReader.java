package io.lanceidx.core.lance.read;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.BatchStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.LongPredicate;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * Reads stored columns of one table version. The table is opened on first use, so a query that
 * indexes answer never opens it.
 */
public final class DataReader implements AutoCloseable {
  private final TableVersion table;
  private @Nullable Dataset dataset;

  public DataReader(TableVersion table) {
    this.table = table;
  }

  /** Every live row of the fragments, in order. Row ids and addresses alone open no data file. */
  public BatchStream scan(List<Fragment> fragments, List<Column> columns, int batchRows) {
    return scan(
        fragments, new Projection(table, columns), new ScanOptions.Builder(), batchRows, null);
  }

  /** A fragment's first live rows, and nothing beyond them. */
  public BatchStream scanFirst(int rows, Fragment fragment, Column column) {
    return scan(
        List.of(fragment),
        new Projection(table, List.of(column)),
        new ScanOptions.Builder().limit(rows),
        rows,
        null);
  }

  /** The live rows whose address is wanted, in order. */
  public BatchStream scan(
      List<Fragment> fragments, List<Column> columns, int batchRows, LongPredicate wanted) {
    return scan(
        fragments, new Projection(table, columns), new ScanOptions.Builder(), batchRows, wanted);
  }

  private BatchStream scan(
      List<Fragment> fragments,
      Projection projection,
      ScanOptions.Builder options,
      int batchRows,
      @Nullable LongPredicate wanted) {
    options
        .fragmentIds(fragments.stream().map(Fragment::id).toList())
        .useScalarIndex(false)
        .withRowId(projection.needsRowIds())
        .withRowAddress(wanted != null || projection.needsAddresses());
    projection
        .batchRowsOfAllColumns(fragments)
        .ifPresentOrElse(
            most -> options.batchSize(Math.min(batchRows, most)),
            () -> options.batchSize(batchRows).columns(projection.lanceColumns()));
    Dataset open = dataset();
    LanceScanner scanner = call(() -> open.newScan(options.build()));
    try {
      return new ArrowBatches(
          this,
          scanner,
          call(() -> HalfFloats.enable(scanner.scanBatches())),
          projection,
          wanted == null ? WantedRows.ALL : WantedRows.byAddress(wanted),
          rows -> {});
    } catch (RuntimeException error) {
      closeAll(scanner);
      throw error;
    }
  }

  /**
   * Rows of a fragment straight from its data file, which has the deleted ones too. Empty unless
   * one file plainly holds all the columns; a scan is then the way, and words any error.
   *
   * @param wanted a bit for each offset; null for all
   */
  public Optional<BatchStream> readFile(
      Fragment fragment, List<Column> columns, int batchRows, long @Nullable [] wanted) {
    Projection projection = new Projection(table, columns);
    if (!projection.canBeTaken() || !(fragment.deletions() instanceof Deletions.InFile)) {
      return Optional.empty();
    }
    FragmentMetadata files = call(() -> dataset().getFragment(fragment.id()).metadata());
    return DataFiles.holding(table, files, columns)
        .map(
            file -> {
              try {
                ArrowReader reader = call(() -> file.readAll(projection.lanceColumns(), batchRows));
                return new ArrowBatches(
                    this,
                    file,
                    reader,
                    projection,
                    wanted == null ? WantedRows.ALL : WantedRows.byOffset(wanted),
                    rows -> {});
              } catch (RuntimeException error) {
                closeAll(file);
                throw error;
              }
            });
  }

  /** Whether {@link #take} can read these columns. */
  public boolean canTake(List<Column> columns) {
    return new Projection(table, columns).canBeTaken();
  }

  /**
   * The live rows with these ids, reading only the pages that they lie in. Lance's take by position
   * would need no ids, but spends milliseconds a row in a fragment with a few deletions.
   */
  public BatchStream take(List<Long> rowIds, List<Column> columns) {
    Projection projection = new Projection(table, columns);
    if (!projection.canBeTaken()) {
      throw new IllegalArgumentException("Columns " + columns + " can only be scanned.");
    }
    Dataset open = dataset();
    List<String> names = projection.lanceColumns();
    return new ArrowBatches(
        this,
        () -> {},
        call(() -> HalfFloats.enable(open.takeRows(rowIds, names))),
        projection,
        WantedRows.ALL,
        rows -> {
          if (rows != rowIds.size()) {
            throw new LanceIdxException(
                "Lance found %d of %d rows of table %s by their ids."
                    .formatted(rows, rowIds.size(), table));
          }
        });
  }

  /** Throws if the version was cleaned up, or its table replaced: the likely cause of a failure. */
  public void requireVersionExists() {
    Datasets.open(table).close();
  }

  /** Runs a Lance call, and words its failure. */
  <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (LanceIdxException worded) {
      throw worded;
    } catch (Exception error) {
      requireVersionExists();
      throw Datasets.failure("Can't read Lance table " + table, table.location(), error);
    }
  }

  void closeAll(AutoCloseable... resources) {
    try {
      AutoCloseables.close(resources);
    } catch (Exception error) {
      throw Datasets.failure("Can't close Lance table " + table, table.location(), error);
    }
  }

  TableVersion table() {
    return table;
  }

  synchronized Dataset dataset() {
    if (dataset == null) {
      dataset = Datasets.open(table);
    }
    return dataset;
  }

  @Override
  public synchronized void close() {
    if (dataset != null) {
      dataset.close();
      dataset = null;
    }
  }
}
