package io.lanceidx.core.lance.read;

import static io.lanceidx.core.io.DamagedFileException.check;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.format.LanceFileCheck;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.FileIdentity;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnsupportedFileException;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.lance.LanceRuntime;
import io.lanceidx.core.lance.arrow.ArrowNumbers;
import io.lanceidx.core.lance.arrow.ArrowTypes;
import io.lanceidx.core.lance.arrow.ArrowValues;
import io.lanceidx.core.lance.arrow.HalfFloats;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.ColumnValues;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;

/**
 * One open file in Lance's format, such as an index's. Every failure is an {@link
 * UnusableFileException}.
 */
public final class LanceFile implements AutoCloseable {
  private static final ArrowType.Int ROW_ID = new ArrowType.Int(64, false);

  /** Rows {@code start} to {@code end}, the latter excluded. */
  public record Rows(int start, int end) {}

  /** The rows of one batch, valid while it is being visited. */
  public static final class Page {
    private final VectorSchemaRoot root;
    private final ArrowReader reader;

    private Page(VectorSchemaRoot root, ArrowReader reader) {
      this.root = root;
      this.reader = reader;
    }

    public int size() {
      return root.getRowCount();
    }

    public ColumnValues values(String column) {
      return ArrowValues.of(root.getVector(column), reader);
    }

    /** One value of a binary column, copied once. */
    public byte[] bytes(String column, int row) {
      if (root.getVector(column).getObject(row) instanceof byte[] bytes) {
        return bytes;
      }
      throw new DamagedFileException("a row has no " + column);
    }

    /** A column of unsigned 64-bit row ids, bit for bit. */
    public long[] rowIds(String column) {
      FieldVector ids = root.getVector(column);
      check(
          ids.getField().getType().equals(ROW_ID) && ids.getNullCount() == 0,
          "its row ids are damaged");
      return ArrowNumbers.integers(ids.getDataBuffer(), size(), ROW_ID);
    }
  }

  private record VerifiedKey(FileIdentity file, long size) implements IndexCache.Key<Boolean> {
    @Override
    public long heapBytes(Boolean verified) {
      return 0;
    }
  }

  private final TableLocation location;
  private final LanceFileReader reader;

  private final OptionalLong bytes;

  private LanceFile(TableLocation location, LanceFileReader reader, OptionalLong bytes) {
    this.location = location;
    this.reader = reader;
    this.bytes = bytes;
  }

  /** Checks the file first, wherever its bytes can be reached. */
  public static LanceFile open(TableLocation location, String relativePath) {
    OptionalLong bytes =
        TableFiles.of(location).stream()
            .mapToLong(files -> verifyOnce(location, files, relativePath))
            .findAny();
    return openUnchecked(location, relativePath, bytes);
  }

  /**
   * For a data file, which gets no more checks than a scan gives it. Only its size is compared,
   * since opening a file that is cut short aborts the JVM. Empty if that differs, or can't be had.
   */
  static Optional<LanceFile> openIfWhole(TableLocation location, String relativePath, long bytes) {
    return TableFiles.of(location)
        .filter(files -> files.size(relativePath) == bytes)
        .map(files -> openUnchecked(location, relativePath, OptionalLong.of(bytes)));
  }

  private static LanceFile openUnchecked(
      TableLocation location, String relativePath, OptionalLong bytes) {
    var allocator = LanceRuntime.allocator();
    try {
      return new LanceFile(
          location,
          LanceFileReader.open(
              location.resolve(relativePath), S3Settings.lanceOptions(location), allocator),
          bytes);
    } catch (IOException | RuntimeException error) {
      throw Datasets.fileProblem(location, error);
    }
  }

  /** Returns the file's size. */
  private static long verifyOnce(TableLocation location, TableFiles files, String path) {
    long size = files.size(path);
    IndexCache.shared()
        .get(
            new VerifiedKey(FileIdentity.of(location, path), size),
            new ReadMetrics(),
            () -> {
              LanceFileCheck.verify(files, path, size);
              return true;
            });
    return size;
  }

  /** Its size, unless the store's files can't be reached. */
  public OptionalLong bytes() {
    return bytes;
  }

  public int rows() {
    long rows;
    try {
      rows = reader.numRows();
    } catch (IOException | RuntimeException error) {
      throw Datasets.fileProblem(location, error);
    }
    UnsupportedFileException.require(rows <= Integer.MAX_VALUE, "it has over 2^31 rows");
    return (int) rows;
  }

  public Optional<ColumnType> typeOf(String column) {
    return reader.schema().getFields().stream()
        .filter(field -> field.getName().equals(column))
        .findFirst()
        .map(field -> ArrowTypes.of(field, id -> Optional.empty()));
  }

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

  /**
   * Visits the given rows, which must ascend, in batches of at most {@code batchRows}, for as long
   * as the visitor returns true.
   */
  public void read(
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
        if (!visitor.test(new Page(root, batches))) {
          return;
        }
      }
    } catch (UnusableFileException | CancellationException worded) {
      throw worded;
    } catch (IOException | RuntimeException error) {
      throw Datasets.fileProblem(location, error);
    }
    check(seen == expected, "it is too short");
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (Exception error) {
      throw Datasets.fileProblem(location, error);
    }
  }
}
