package io.lanceidx.core.lance.write;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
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
final class ListHazards {
  private static final int CHUNK_ELEMENTS = 4096;

  /** With the elements, that leaves a chunk well within its count and its 32 KB. */
  private static final int MOST_EMPTY_LISTS_PER_CHUNK = 16_384;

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

  /** What one batch has added to an innermost column. */
  private record Stretch(long elements, long emptyLists) {}

  /** The elements at the bottom of a list column: a struct inside it has several such columns. */
  private static final class Leaf {
    /** The batches that the chunk which is still open may reach into, the newest first. */
    private final Deque<Stretch> open = new ArrayDeque<>();

    private long nestedBytes;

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

  private final Schema schema;
  private final List<String> columns;
  private final Set<String> withoutChunks = new HashSet<>();

  /** In the order in which a walk over a batch meets them. */
  private final List<Leaf> leaves = new ArrayList<>();

  private int nextLeaf;

  ListHazards(Schema schema, FileFormat format) {
    this.schema = schema;
    this.columns =
        format == FileFormat.V2_0
            ? List.of()
            : schema.getFields().stream()
                .filter(ListHazards::holdsList)
                .map(Field::getName)
                .toList();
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
    if (pageIsFull) {
      leaves.clear();
    }
    int before = withoutChunks.size();
    nextLeaf = 0;
    columns.forEach(column -> walk(column, batch.getVector(column), 0, 0));
    return pageIsFull || withoutChunks.size() > before;
  }

  /** The schema to write the next file with. */
  Schema fileSchema() {
    return new Schema(
        schema.getFields().stream()
            .map(field -> withoutChunks.contains(field.getName()) ? withoutChunks(field) : field)
            .toList());
  }

  private void walk(String column, FieldVector vector, int depth, long emptyLists) {
    if (isList(vector.getField())) {
      walk(
          column,
          vector.getChildrenFromFields().get(0),
          depth + 1,
          emptyLists + countEmpty(vector));
    } else if (vector instanceof StructVector || holdsList(vector.getField())) {
      vector.getChildrenFromFields().forEach(child -> walk(column, child, depth, emptyLists));
    } else {
      if (nextLeaf == leaves.size()) {
        leaves.add(new Leaf());
      }
      Leaf leaf = leaves.get(nextLeaf++);
      leaf.nestedBytes += depth > 1 ? vector.getBufferSize() + BATCH_OVERHEAD_BYTES : 0;
      if (!withoutChunks.contains(column)
          && leaf.add(new Stretch(vector.getValueCount(), emptyLists))
              > MOST_EMPTY_LISTS_PER_CHUNK) {
        withoutChunks.add(column);
      }
    }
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

  private static Field withoutChunks(Field field) {
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    metadata.putAll(WITHOUT_CHUNKS);
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), null, metadata),
        field.getChildren().stream().map(ListHazards::withoutChunks).toList());
  }
}
