package io.lanceidx.core.lance.read;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.storage.DataReader;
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

/** Reads stored columns through a dataset, which it borrows on first use. */
final class DatasetReader implements DataReader {
  private final ReadCache cache;
  private final TableVersion table;
  private @Nullable Dataset dataset;

  DatasetReader(TableVersion table, ReadCache cache) {
    this.cache = cache;
    this.table = table;
  }

  @Override
  public BatchStream scan(List<Fragment> fragments, List<Column> columns, int batchRows) {
    return scan(
        fragments, new Projection(table, columns), new ScanOptions.Builder(), batchRows, null);
  }

  @Override
  public BatchStream scanFirst(int rows, Fragment fragment, Column column) {
    return scan(
        List.of(fragment),
        new Projection(table, List.of(column)),
        new ScanOptions.Builder().limit(rows),
        rows,
        null);
  }

  @Override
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

  @Override
  public Optional<BatchStream> readFile(
      Fragment fragment, List<Column> columns, int batchRows, long @Nullable [] wanted) {
    Projection projection = new Projection(table, columns);
    if (!projection.canBeTaken()
        || !(fragment.deletions() instanceof Deletions.InFile)
        || table.location().credentialsExpire()) {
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

  @Override
  public boolean canTake(List<Column> columns) {
    return new Projection(table, columns).canBeTaken();
  }

  /**
   * Lance's take by position would need no ids, but spends milliseconds a row in a fragment with a
   * few deletions.
   */
  @Override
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

  @Override
  public void requireVersionExists() {
    table.id().requireStill(Datasets.find(table.location(), table.version()));
  }

  /** Runs a Lance call, and words its failure. */
  <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (LanceIdxException worded) {
      throw worded;
    } catch (Exception error) {
      requireVersionExists();
      throw Failures.failure("Can't read Lance table " + table, table.location(), error);
    }
  }

  void closeAll(AutoCloseable... resources) {
    try {
      AutoCloseables.close(resources);
    } catch (Exception error) {
      throw Failures.failure("Can't close Lance table " + table, table.location(), error);
    }
  }

  /** Empty if the table shares no files. */
  Optional<SharedBlobs> sharedBlobs(Column column) {
    return SharedBlobs.of(table, column, cache);
  }

  synchronized Dataset dataset() {
    if (dataset == null) {
      dataset =
          table.mended() == null
              ? Datasets.borrow(table.id())
              : Datasets.openAs(table.location(), table.mended().value());
    }
    return dataset;
  }

  @Override
  public synchronized void close() {
    if (dataset != null && table.mended() == null) {
      Datasets.giveBack(table.id(), dataset);
    } else if (dataset != null) {
      dataset.close();
    }
    dataset = null;
  }
}
