package io.lanceidx.core.lance;

import static io.lanceidx.core.lance.DamagedFileException.check;

import io.lanceidx.core.cache.IndexCache;
import io.lanceidx.core.cache.ReadMetrics;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.ColumnType;
import io.lanceidx.core.value.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;

/** One open file of an index. Every failure is a {@link DamagedFileException}. */
public final class IndexFile implements AutoCloseable {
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

    public Values values(String column) {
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

  private record VerifiedKey(FileIdentity file) implements IndexCache.Key<Boolean> {
    @Override
    public long heapBytes(Boolean verified) {
      return 0;
    }
  }

  private final TableLocation location;
  private final LanceFileReader reader;

  private IndexFile(TableLocation location, LanceFileReader reader) {
    this.location = location;
    this.reader = reader;
  }

  public static IndexFile open(TableLocation location, String relativePath) {
    location
        .localFile(relativePath)
        .ifPresent(file -> verifyOnce(file, FileIdentity.of(location, relativePath)));
    var allocator = LanceRuntime.allocator();
    try {
      return new IndexFile(
          location,
          LanceFileReader.open(
              location.resolve(relativePath), location.storageOptions(), allocator));
    } catch (IOException | RuntimeException error) {
      throw unreadable(location, error);
    }
  }

  private static void verifyOnce(Path file, FileIdentity identity) {
    IndexCache.shared()
        .get(
            new VerifiedKey(identity),
            new ReadMetrics(),
            () -> {
              FileFooter.verify(file);
              return true;
            });
  }

  public int rows() {
    try {
      return Math.toIntExact(reader.numRows());
    } catch (IOException | RuntimeException error) {
      throw unreadable(location, error);
    }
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

  /** Visits exactly the given rows, which must ascend, in batches of at most {@code batchRows}. */
  public void read(
      List<String> columns,
      List<Rows> rows,
      int batchRows,
      ReadMetrics metrics,
      Consumer<Page> visitor) {
    long expected = rows.stream().mapToLong(range -> range.end() - range.start()).sum();
    if (expected == 0) {
      return;
    }
    check(columns.stream().allMatch(name -> typeOf(name).isPresent()), "its layout is not known");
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
        visitor.accept(new Page(root, batches));
      }
    } catch (DamagedFileException worded) {
      throw worded;
    } catch (IOException | RuntimeException error) {
      throw unreadable(location, error);
    }
    check(seen == expected, "it is too short");
  }

  @Override
  public void close() {
    try {
      reader.close();
    } catch (Exception error) {
      throw unreadable(location, error);
    }
  }

  private static DamagedFileException unreadable(TableLocation location, Exception error) {
    return new DamagedFileException(
        "it can't be read (" + Datasets.describe(location, error) + ")");
  }
}
