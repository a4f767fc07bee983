package io.lanceidx.core.lance.write;

import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.lance.read.OpenFile;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.storage.WriteTarget;
import io.lanceidx.core.table.TableLocation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.lance.file.LanceFileReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes batches into data files, and commits nothing. It starts a new file wherever {@link
 * ListHazards} says that Lance would otherwise spoil a list column. Lance spoils some in ways that
 * can't be foreseen, so each such column is also read back and compared with what was written.
 */
public final class FragmentWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FragmentWriter.class);
  private static final int READ_BACK_ROWS = 1024;

  private final WriteTarget target;
  private final DictionaryProvider dictionaries;
  private final int mostRowsPerFile;
  private final ListHazards lists;
  private final List<StagedFragments> written = new ArrayList<>();

  /** Of the columns at risk, since the stream began. */
  private final Map<String, ColumnDigest> digests = new HashMap<>();

  private @Nullable StreamWrite stream;

  public FragmentWriter(WriteTarget target, int mostRowsPerFile) {
    this(target, new DictionaryProvider.MapDictionaryProvider(), mostRowsPerFile);
  }

  /** All batches share the dictionaries, which the caller keeps. */
  public FragmentWriter(WriteTarget target, DictionaryProvider dictionaries, int mostRowsPerFile) {
    this.dictionaries = dictionaries;
    this.target = target;
    this.mostRowsPerFile = mostRowsPerFile;
    this.lists = new ListHazards(target);
  }

  /** Waits for room. The caller may close the batch afterwards, but must not change it. */
  public void write(VectorSchemaRoot batch) {
    if (lists.needNewFileFor(batch)) {
      endStream();
    }
    if (stream == null) {
      stream = new StreamWrite(target, lists.fileSchema(), dictionaries, mostRowsPerFile);
    }
    for (String column : lists.columns()) {
      digests
          .computeIfAbsent(column, name -> new ColumnDigest())
          .add(batch.getVector(column), dictionaries);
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
        files.requireWhole(target.location()); // To open a file that is cut short aborts the JVM.
        digests.entrySet().removeIf(column -> readsBack(files, column.getKey(), column.getValue()));
        written.add(new StagedFragments(files.fragments(), Set.copyOf(digests.keySet())));
        digests.clear();
      }
    }
  }

  private boolean readsBack(StagedFragments files, String column, ColumnDigest expected) {
    if (lists.isBeyondReading(column)) {
      return false;
    }
    TableLocation table = target.location();
    ColumnDigest found = new ColumnDigest();
    for (String file : files.dataFiles()) {
      Map<String, String> options = S3Settings.lanceOptions(table);
      try (LanceFileReader reader =
              LanceFileReader.open(
                  table.resolve("data/" + file), options, LanceRuntime.allocator());
          ArrowReader batches =
              HalfFloats.enable(
                  reader.readAll(List.of("`" + column + "`"), null, READ_BACK_ROWS))) {
        while (batches.loadNextBatch()) {
          found.add(batches.getVectorSchemaRoot().getVector(0), batches);
        }
      } catch (Exception error) { // Native code throws IOException without declaring it.
        if (OpenFile.problemOf(table, error) instanceof FailedReadException) {
          throw Failures.failure(
              "Can't check what was written to Lance table " + table, table, error);
        }
        LOG.info(
            "Column {} of {} can't be read back: {}",
            column,
            file,
            Failures.describe(table, error));
        return false;
      }
    }
    return found.matches(expected);
  }
}
