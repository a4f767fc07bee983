package io.lanceidx.core.lance.commit;

import io.lanceidx.core.lance.arrow.StoredSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.lance.operation.SchemaOperation;

/**
 * The operation that gives a table another schema, and touches no data. It stands in for
 * lance-core's {@code Project}, which can't hand over a dictionary-encoded column.
 */
public final class SchemaProjection extends SchemaOperation {
  private final List<ArrowSchema> exported = new ArrayList<>();

  /** The schema is in the form of {@link StoredSchema}. */
  SchemaProjection(Schema schema) {
    super(schema);
  }

  @Override
  public String name() {
    return "Project";
  }

  @Override
  public long exportSchema(BufferAllocator allocator) {
    Map<Long, Dictionary> dictionaries = new HashMap<>();
    List<Field> fields =
        schema().getFields().stream()
            .map(field -> DictionaryUtility.toMemoryFormat(field, allocator, dictionaries))
            .toList();
    ArrowSchema handle = ArrowSchema.allocateNew(allocator);
    exported.add(handle);
    try {
      Data.exportSchema(
          allocator,
          new Schema(fields, schema().getCustomMetadata()),
          new DictionaryProvider.MapDictionaryProvider(
              dictionaries.values().toArray(Dictionary[]::new)),
          handle);
    } finally {
      dictionaries.values().forEach(dictionary -> dictionary.getVector().close());
    }
    return handle.memoryAddress();
  }

  @Override
  public void release() {
    exported.forEach(ArrowSchema::close);
    exported.clear();
  }
}
