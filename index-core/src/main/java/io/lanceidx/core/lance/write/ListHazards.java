package io.lanceidx.core.lance.write;

import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.storage.ListLayout;
import io.lanceidx.core.storage.WriteTarget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Watches the list and map columns of a write for two faults that lance-core 7 has in formats 2.1
 * and 2.2.
 *
 * <ul>
 *   <li>It stores small elements in chunks of up to 4,096, each with a 16-bit count of its elements
 *       and of the NULL and empty lists among them. A long run of such lists overflows the count. A
 *       column that comes near it moves to Lance's other layout, which has no chunks and is larger.
 *   <li>It can't read a list of lists across the end of a page, which it makes after 8 MB of
 *       elements. So a file ends before its second page would begin.
 * </ul>
 */
public final class ListHazards {
  private static final int CHUNK_ELEMENTS = 4096;

  /** With the elements, that leaves a chunk well within its count and its 32 KB. */
  private static final int MOST_EMPTY_LISTS_PER_CHUNK = 16_384;

  private static final int SPARSE_EMPTY_LISTS_PER_ELEMENT = 64;

  private static final long MOST_NESTED_BYTES = 6 << 20;

  /** What Lance counts for a batch besides its buffers, rounded up. */
  private static final int BATCH_OVERHEAD_BYTES = 1024;

  /**
   * The layout without chunks. A dictionary, which the divisor rules out, would bring them back.
   */
  private static final Map<String, String> WITHOUT_CHUNKS =
      Map.of(
          "lance-encoding:structural-encoding",
          "fullzip",
          "lance-encoding:dict-divisor",
          "1000000000000");

  private static final Map<String, String> IN_CHUNKS =
      Map.of("lance-encoding:structural-encoding", "miniblock");

  /** A chunk must hold two elements, and has room for 32 KB. */
  private static final int MOST_CHUNKED_ELEMENT_BYTES = 4096;

  /** What one batch has added to an innermost column. */
  private record Stretch(long elements, long emptyLists) {
    /** Lance gives up chunks for a page of such batches, whatever it is asked. */
    boolean isSparse() {
      return elements > 0 && emptyLists > SPARSE_EMPTY_LISTS_PER_ELEMENT * elements;
    }
  }

  /** The elements at the bottom of a list column: a struct inside it has several such columns. */
  private static final class Leaf {
    /** The batches that the chunk which is still open may reach into, the newest first. */
    private final Deque<Stretch> open = new ArrayDeque<>();

    private long nestedBytes;

    boolean startsOrEndsRun(Stretch batch) {
      return !open.isEmpty() && (open.getFirst().elements() == 0) != (batch.elements() == 0);
    }

    /** Adds a batch, and returns how many empty lists a chunk that reaches into it may hold. */
    long add(Stretch batch) {
      long emptyLists = batch.emptyLists() + open.stream().mapToLong(Stretch::emptyLists).sum();
      open.push(batch);
      while (open.stream().mapToLong(Stretch::elements).sum() - open.getLast().elements()
          >= CHUNK_ELEMENTS) {
        open.removeLast();
      }
      return emptyLists;
    }
  }

  private final WriteTarget target;
  private final Schema schema;
  private final List<String> columns;
  private final Set<String> withoutChunks = new HashSet<>();
  private final Set<String> withNullStructsBetweenLists = new HashSet<>();

  /** In the order in which a walk over a batch meets them. */
  private final List<Leaf> leaves = new ArrayList<>();

  private int nextLeaf;

  /** Whether a column that is kept in short files needs a new one for the newest batch. */
  private boolean emptyListsEndFile;

  ListHazards(WriteTarget target) {
    this.target = target;
    this.schema = StoredSchema.of(target);
    this.columns = columnsAtRisk(schema, target.format());
    columns.stream()
        .filter(column -> target.layoutOf(column) == ListLayout.WITHOUT_CHUNKS)
        .forEach(withoutChunks::add);
  }

  public static List<String> columnsAtRisk(Schema schema, FileFormat format) {
    return format == FileFormat.V2_0
        ? List.of()
        : schema.getFields().stream().filter(ListHazards::holdsList).map(Field::getName).toList();
  }

  /** The top-level columns that are at risk. */
  List<String> columns() {
    return columns;
  }

  /**
   * Takes note of a batch, and tells whether it must start a new file, with a new {@link
   * #fileSchema}.
   */
  boolean needNewFileFor(VectorSchemaRoot batch) {
    boolean pageIsFull = leaves.stream().anyMatch(leaf -> leaf.nestedBytes > MOST_NESTED_BYTES);
    int before = withoutChunks.size();
    walk(batch);
    boolean endsFile = pageIsFull || emptyListsEndFile || withoutChunks.size() > before;
    if (endsFile) {
      leaves.clear();
      walk(batch);
    }
    return endsFile;
  }

  /**
   * Whether the column is of a kind that the layout without chunks spoils, and has that layout. To
   * read it back could abort the JVM.
   */
  boolean isBeyondReading(String column) {
    return withoutChunks.contains(column) && withNullStructsBetweenLists.contains(column);
  }

  /** The schema to write the next file with. */
  Schema fileSchema() {
    return new Schema(
        schema.getFields().stream()
            .map(field -> hinted(field, hintsFor(field.getName())))
            .toList());
  }

  private Map<String, String> hintsFor(String column) {
    if (withoutChunks.contains(column)) {
      return WITHOUT_CHUNKS;
    }
    return target.layoutOf(column) == ListLayout.SHORT_FILES ? IN_CHUNKS : Map.of();
  }

  private void walk(VectorSchemaRoot batch) {
    nextLeaf = 0;
    emptyListsEndFile = false;
    columns.forEach(column -> walk(column, batch.getVector(column), 0, 0));
  }

  private void walk(String column, FieldVector vector, int depth, long emptyLists) {
    if (isList(vector.getField())) {
      walk(
          column,
          vector.getChildrenFromFields().get(0),
          depth + 1,
          emptyLists + countEmpty(vector));
    } else if (vector instanceof StructVector || holdsList(vector.getField())) {
      if (depth > 0 && holdsList(vector.getField()) && vector.getNullCount() > 0) {
        withNullStructsBetweenLists.add(column);
      }
      vector.getChildrenFromFields().forEach(child -> walk(column, child, depth, emptyLists));
    } else {
      if (nextLeaf == leaves.size()) {
        leaves.add(new Leaf());
      }
      Leaf leaf = leaves.get(nextLeaf++);
      leaf.nestedBytes += depth > 1 ? vector.getBufferSize() + BATCH_OVERHEAD_BYTES : 0;
      if (!withoutChunks.contains(column)) {
        watchRuns(column, leaf, vector, emptyLists);
      }
    }
  }

  private void watchRuns(String column, Leaf leaf, FieldVector elements, long emptyLists) {
    Stretch batch = new Stretch(elements.getValueCount(), emptyLists);
    boolean atEdge = leaf.startsOrEndsRun(batch);
    boolean tooLong = leaf.add(batch) > MOST_EMPTY_LISTS_PER_CHUNK;
    if (target.layoutOf(column) != ListLayout.SHORT_FILES) {
      if (tooLong) {
        withoutChunks.add(column);
      }
    } else if (emptyLists > MOST_EMPTY_LISTS_PER_CHUNK
        || batch.isSparse()
        || !fitsChunks(elements)) {
      withoutChunks.add(column);
    } else {
      // Lance gives up chunks by itself for a page that is mostly NULL or empty lists, so a long
      // stretch of those gets its own file.
      emptyListsEndFile |= tooLong || atEdge;
    }
  }

  private static boolean fitsChunks(FieldVector elements) {
    IntUnaryOperator bytes;
    if (elements instanceof BaseVariableWidthVector values) {
      bytes = values::getValueLength;
    } else if (elements instanceof BaseLargeVariableWidthVector values) {
      bytes = values::getValueLength;
    } else {
      bytes = index -> elements.getBufferSize() / elements.getValueCount();
    }
    return IntStream.range(0, elements.getValueCount())
        .map(bytes)
        .allMatch(size -> size <= MOST_CHUNKED_ELEMENT_BYTES);
  }

  /** A NULL list has no elements either. */
  private static int countEmpty(FieldVector lists) {
    ArrowBuf offsets = lists.getOffsetBuffer();
    boolean large = lists instanceof LargeListVector;
    int empty = 0;
    for (long row = 0; row < lists.getValueCount(); row++) {
      boolean same =
          large
              ? offsets.getLong(row * Long.BYTES) == offsets.getLong((row + 1) * Long.BYTES)
              : offsets.getInt(row * Integer.BYTES) == offsets.getInt((row + 1) * Integer.BYTES);
      empty += same ? 1 : 0;
    }
    return empty;
  }

  private static boolean isList(Field field) {
    ArrowType type = field.getType();
    return type instanceof ArrowType.List
        || type instanceof ArrowType.LargeList
        || type instanceof ArrowType.Map;
  }

  private static boolean holdsList(Field field) {
    return isList(field) || field.getChildren().stream().anyMatch(ListHazards::holdsList);
  }

  private static Field hinted(Field field, Map<String, String> hints) {
    return new Field(
        field.getName(),
        StoredSchema.withMetadata(field, hints).getFieldType(),
        field.getChildren().stream().map(child -> hinted(child, hints)).toList());
  }
}
