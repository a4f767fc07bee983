package io.lanceidx.core.lance.read;

import static io.lanceidx.core.io.DamagedFileException.check;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.LanceFileCheck;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.lance.arrow.ArrowNumbers;
import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.lance.arrow.ArrowValues;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.storage.LanceFile;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;

/** A file that lance-core's file reader has open. */
public final class OpenFile implements LanceFile {
  /** How Lance words a request that the store refused or did not answer. */
  private static final Pattern FAILED_REQUEST =
      Pattern.compile(
          "(?i)error performing|error sending request|lacked (the necessary privileges|valid authentication)"
              + "|Generic (S3|GCS|MicrosoftAzure) error|permission denied|input/output error|too many open files|timed out");

  private static final Pattern NOT_FOUND = Pattern.compile("(?i)not found|NoSuchKey");
  private static final ArrowType.Int ROW_ID = new ArrowType.Int(64, false);

  private record ArrowPage(VectorSchemaRoot root, ArrowReader reader) implements Page {

    @Override
    public int size() {
      return root.getRowCount();
    }

    @Override
    public ColumnValues values(String column) {
      return ArrowValues.of(root.getVector(column), reader);
    }

    @Override
    public byte[] bytes(String column, int row) {
      if (root.getVector(column).getObject(row) instanceof byte[] bytes) {
        return bytes;
      }
      throw new DamagedFileException("a row has no " + column);
    }

    @Override
    public long[] rowIds(String column) {
      FieldVector ids = root.getVector(column);
      check(
          ids.getField().getType().equals(ROW_ID) && ids.getNullCount() == 0,
          "its row ids are damaged");
      return ArrowNumbers.integers(ids.getDataBuffer(), size(), ROW_ID);
    }
  }

  private record VerifiedKey(FileIdentity file, long size) implements ReadCache.Key<Boolean> {
    @Override
    public long heapBytes(Boolean verified) {
      return 0;
    }
  }

  private final TableLocation location;
  private final String path;
  private final Map<String, String> options;
  private final LanceFileReader reader;
  private final OptionalLong bytes;

  private OpenFile(TableLocation location, String path, OptionalLong bytes) {
    this.location = location;
    this.path = path;
    this.bytes = bytes;
    this.options = S3Settings.lanceOptions(location);
    var allocator = LanceRuntime.allocator();
    try {
      this.reader = LanceFileReader.open(location.resolve(path), options, allocator);
    } catch (IOException | RuntimeException error) {
      throw problemOf(location, error);
    }
  }

  /** What Lance's failure to read a file says about that file. */
  public static UnusableFileException problemOf(TableLocation location, Exception error) {
    String message = Failures.describe(location, error);
    return FAILED_REQUEST.matcher(message).find() && !NOT_FOUND.matcher(message).find()
        ? new FailedReadException(message)
        : new DamagedFileException("it can't be read (" + message + ")");
  }

  static OpenFile open(TableLocation location, String relativePath, ReadCache cache) {
    OptionalLong bytes =
        TableFiles.of(location).stream()
            .mapToLong(files -> verifyOnce(location, files, relativePath, cache))
            .findAny();
    return new OpenFile(location, relativePath, bytes);
  }

  /**
   * For a data file, which gets no more checks than a scan gives it. Only its size is compared,
   * since opening a file that is cut short aborts the JVM. Empty if that differs, or can't be had.
   */
  static Optional<OpenFile> openIfWhole(TableLocation location, String relativePath, long bytes) {
    return TableFiles.of(location)
        .filter(files -> files.size(relativePath) == bytes)
        .map(files -> new OpenFile(location, relativePath, OptionalLong.of(bytes)));
  }

  /** Returns the file's size. */
  private static long verifyOnce(
      TableLocation location, TableFiles files, String path, ReadCache cache) {
    long size = files.size(path);
    cache.get(
        new VerifiedKey(FileIdentity.of(location, path), size),
        new ReadMetrics(),
        () -> {
          LanceFileCheck.verify(files, path, size);
          return true;
        });
    return size;
  }

  @Override
  public OptionalLong bytes() {
    return bytes;
  }

  @Override
  public int rows() {
    long rows;
    try {
      rows = reader.numRows();
    } catch (IOException | RuntimeException error) {
      throw problemOf(location, error);
    }
    UnsupportedFileException.require(rows <= Integer.MAX_VALUE, "it has over 2^31 rows");
    return (int) rows;
  }

  @Override
  public Optional<ColumnType> typeOf(String column) {
    return reader.schema().getFields().stream()
        .filter(field -> field.getName().equals(column))
        .findFirst()
        .map(ArrowTypes::of);
  }

  @Override
  public Optional<String> metadata(String key) {
    return Optional.ofNullable(reader.schema().getCustomMetadata().get(key));
  }

  /** Its top-level columns. */
  List<Field> fields() {
    return reader.schema().getFields();
  }

  /** All its rows. The caller closes the reader, and then this. */
  ArrowReader readAll(List<String> columns, int batchRows) throws IOException {
    return HalfFloats.enable(reader.readAll(columns, null, batchRows));
  }

  @Override
  public void read(
      List<String> columns,
      List<Rows> rows,
      int batchRows,
      ReadMetrics metrics,
      Predicate<Page> visitor) {
    if (location.registration() == null || options.equals(S3Settings.lanceOptions(location))) {
      readRanges(columns, rows, batchRows, metrics, visitor);
      return;
    }
    // Lance's file reader can't be given new credentials.
    try (OpenFile renewed = new OpenFile(location, path, bytes)) {
      renewed.readRanges(columns, rows, batchRows, metrics, visitor);
    }
  }

  private void readRanges(
      List<String> columns,
      List<Rows> rows,
      int batchRows,
      ReadMetrics metrics,
      Predicate<Page> visitor) {
    long expected = rows.stream().mapToLong(range -> range.end() - range.start()).sum();
    if (expected == 0) {
      return;
    }
    check(columns.stream().allMatch(name -> typeOf(name).isPresent()), "it lacks a column");
    check(rows.get(rows.size() - 1).end() <= rows(), "it is too short");
    List<Range> ranges = rows.stream().map(range -> new Range(range.start(), range.end())).toList();
    long seen = 0;
    try (ArrowReader batches = HalfFloats.enable(reader.readAll(columns, ranges, batchRows))) {
      while (batches.loadNextBatch()) {
        VectorSchemaRoot root = batches.getVectorSchemaRoot();
        for (FieldVector vector : root.getFieldVectors()) {
          metrics.add(ReadMetrics.Counter.INDEX_BYTES, vector.getBufferSize());
        }
        seen += root.getRowCount();
        if (!visitor.test(new ArrowPage(root, batches))) {
          return;
        }
      }
    } catch (UnusableFileException | CancellationException worded) {
      throw worded;
    } catch (IOException | RuntimeException error) {
      throw problemOf(location, error);
    }
    check(seen == expected, "it is too short");
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (Exception error) {
      throw problemOf(location, error);
    }
  }
}
