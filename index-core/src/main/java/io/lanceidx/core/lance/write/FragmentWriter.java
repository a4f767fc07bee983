package io.lanceidx.core.lance.write;

import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.LanceRuntime;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.table.TableLocation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.lance.file.LanceFileReader;

/**
 * Writes batches into data files that can be read back, and commits nothing. It starts a new file
 * wherever {@link ListHazards} says that Lance would otherwise spoil a list column.
 */
public final class FragmentWriter implements AutoCloseable {
  private static final int READ_BACK_ROWS = 1024;

  private final WriteTarget target;
  private final int mostRowsPerFile;
  private final ListHazards lists;
  private final List<StagedFragments> written = new ArrayList<>();
  private @Nullable StreamWrite stream;

  public FragmentWriter(WriteTarget target, int mostRowsPerFile) {
    this.target = target;
    this.mostRowsPerFile = mostRowsPerFile;
    this.lists = new ListHazards(target.schema(), target.format());
  }

  /** Waits for room. The caller may close the batch afterwards, but must not change it. */
  public void write(VectorSchemaRoot batch) {
    if (lists.needNewFileFor(batch)) {
      endStream();
    }
    if (stream == null) {
      stream = new StreamWrite(target, lists.fileSchema(), mostRowsPerFile);
    }
    stream.write(batch);
  }

  /** Waits until all files are complete. */
  public StagedFragments finish() {
    endStream();
    return StagedFragments.concat(written);
  }

  /** Before {@link #finish}, this leaves files that no version refers to. */
  @Override
  public void close() {
    if (stream != null) {
      stream.close();
    }
  }

  private void endStream() {
    try (StreamWrite ending = stream) {
      stream = null;
      if (ending != null) {
        StagedFragments files = ending.finish();
        files.dataFiles().forEach(this::readBack);
        written.add(files);
      }
    }
  }

  /** The last line of defence, for a hazard that is not known yet. */
  private void readBack(String file) {
    List<String> columns = lists.columns().stream().map(name -> "`" + name + "`").toList();
    if (columns.isEmpty()) {
      return;
    }
    TableLocation table = target.location();
    Datasets.call(
        "Can't write to Lance table %s, as Lance can't read back the columns %s. Nothing was committed. Try file_format_version 2.0"
            .formatted(table, lists.columns()),
        table,
        () -> {
          try (LanceFileReader reader =
                  LanceFileReader.open(
                      table.resolve("data/" + file),
                      S3Settings.lanceOptions(table),
                      LanceRuntime.allocator());
              ArrowReader batches =
                  HalfFloats.enable(reader.readAll(columns, null, READ_BACK_ROWS))) {
            long rows = 0;
            while (batches.loadNextBatch()) {
              rows += batches.getVectorSchemaRoot().getRowCount();
            }
            if (rows != reader.numRows()) {
              throw new IOException("it found %d of %d rows".formatted(rows, reader.numRows()));
            }
            return rows;
          }
        });
  }
}
