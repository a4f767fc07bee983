package io.lanceidx.core.lance.rewrite;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cost.MemoryBudget;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.lance.Dataset;

/**
 * One dictionary for each dictionary-encoded field of some fragments, with the values of all of
 * theirs in the order in which they were met. Given batches with different dictionaries, Lance's
 * writer joins those, and silently overflows the codes.
 */
final class SharedDictionaries implements AutoCloseable {
  /** The fields that have a dictionary, and the columns that they are in, depth first. */
  private final List<Dictionary> dictionaries = new ArrayList<>();

  private final List<String> columns = new ArrayList<>();
  private final List<Map<Object, Integer>> codes = new ArrayList<>();

  SharedDictionaries(Schema schema) {
    for (Field column : schema.getFields()) {
      if (collect(column)) {
        columns.add(column.getName());
      }
    }
  }

  private boolean collect(Field field) {
    if (field.getDictionary() == null) {
      return field.getChildren().stream().map(this::collect).reduce(false, Boolean::logicalOr);
    }
    Map<Long, Dictionary> made = new HashMap<>();
    DictionaryUtility.toMemoryFormat(field, LanceRuntime.allocator(), made);
    Dictionary dictionary = requireNonNull(made.get(field.getDictionary().getId()));
    dictionary.getVector().allocateNew();
    dictionaries.add(dictionary);
    codes.add(new HashMap<>());
    return true;
  }

  /**
   * Adds a fragment's values. False if they don't fit, and then it has too many and is of no
   * further use.
   */
  boolean add(Dataset dataset, int fragment) throws Exception {
    if (!columns.isEmpty()) {
      WholeRows.scan(
          dataset,
          fragment,
          WholeRows.only(columns),
          (batch, own) ->
              forEachField(batch, own, (field, vector, values) -> codesFor(field, values)));
    }
    // Lance takes one code for NULL.
    return IntStream.range(0, dictionaries.size())
        .allMatch(
            field ->
                codes.get(field).size()
                    < 1L
                        << (Math.min(
                                Integer.SIZE,
                                dictionaries.get(field).getEncoding().getIndexType().getBitWidth())
                            - 1));
  }

  /** Whether they are too large to be written again with each page of more fragments. */
  boolean areLarge() {
    return dictionaries.stream().mapToLong(each -> each.getVector().getBufferSize()).sum()
        > MemoryBudget.CHUNK_BYTES;
  }

  /** Changes the codes in a batch of an added fragment to those of these dictionaries. */
  void recode(VectorSchemaRoot batch, DictionaryProvider own) {
    forEachField(
        batch,
        own,
        (field, vector, values) -> {
          int[] shared = codesFor(field, values);
          for (int row = 0; row < vector.getValueCount(); row++) {
            int code =
                vector.isNull(row)
                    ? -1
                    : shared[(int) ((BaseIntVector) vector).getValueAsLong(row)];
            ((BaseIntVector) vector).setUnsafeWithPossibleTruncate(row, Math.max(0, code));
            if (code < 0) {
              vector.setNull(row);
            }
          }
        });
  }

  /** Lance fails on a dictionary without entries, so such a one gets a NULL. */
  DictionaryProvider provider() {
    dictionaries.forEach(
        each -> each.getVector().setValueCount(Math.max(1, each.getVector().getValueCount())));
    return new DictionaryProvider.MapDictionaryProvider(dictionaries.toArray(Dictionary[]::new));
  }

  /** For each of a batch's own entries, its shared code, or -1 for NULL. */
  private int[] codesFor(int field, FieldVector values) {
    FieldVector shared = dictionaries.get(field).getVector();
    Map<Object, Integer> known = codes.get(field);
    int[] result = new int[values.getValueCount()];
    for (int entry = 0; entry < result.length; entry++) {
      Object value = values.getObject(entry);
      int size = known.size();
      result[entry] =
          value == null
              ? -1
              : known.computeIfAbsent(
                  value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value, any -> size);
      if (known.size() > size) {
        shared.copyFromSafe(entry, size, values);
        shared.setValueCount(size + 1);
      }
    }
    return result;
  }

  private interface FieldVisitor {
    void visit(int field, FieldVector codes, FieldVector values);
  }

  private static void forEachField(
      VectorSchemaRoot batch, DictionaryProvider own, FieldVisitor visitor) {
    List<FieldVector> encoded =
        batch.getFieldVectors().stream().flatMap(SharedDictionaries::encodedIn).toList();
    for (int field = 0; field < encoded.size(); field++) {
      FieldVector vector = encoded.get(field);
      visitor.visit(
          field, vector, own.lookup(vector.getField().getDictionary().getId()).getVector());
    }
  }

  private static Stream<FieldVector> encodedIn(FieldVector vector) {
    return vector.getField().getDictionary() != null
        ? Stream.of(vector)
        : vector.getChildrenFromFields().stream().flatMap(SharedDictionaries::encodedIn);
  }

  @Override
  public void close() {
    dictionaries.forEach(each -> each.getVector().close());
  }
}
