package io.lanceidx.core.storage;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.TableLocation;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The table that fragments are written for.
 *
 * @param schemaJson the Arrow schema. Each field has its id, so a task writes the same files
 *     whatever happens to the table meanwhile.
 * @param layouts by column, for the list columns that the usual layout has spoiled
 */
public record WriteTarget(
    TableLocation location, String schemaJson, FileFormat format, Map<String, ListLayout> layouts)
    implements Serializable {

  /**
   * The same table, with the next layout for each of these columns. Throws if one has none left.
   */
  public WriteTarget withNextLayouts(Set<String> spoiledColumns) {
    Map<String, ListLayout> next = new HashMap<>(layouts);
    for (String column : spoiledColumns) {
      next.put(
          column,
          switch (layoutOf(column)) {
            case USUAL -> ListLayout.WITHOUT_CHUNKS;
            case WITHOUT_CHUNKS -> ListLayout.SHORT_FILES;
            case SHORT_FILES ->
                throw new LanceIdxException(
                    "Can't write to Lance table %s: in file format %s, Lance does not read column '%s' back as it was written. Nothing was committed. Save a table with file_format_version 2.0, or write to_json of the column."
                        .formatted(location, format, column));
          });
    }
    return new WriteTarget(location, schemaJson, format, Map.copyOf(next));
  }

  /** Files can end only between batches, so short files need short batches. */
  public int mostRowsPerBatch() {
    return layouts.containsValue(ListLayout.SHORT_FILES) ? 1024 : 8192;
  }

  public ListLayout layoutOf(String column) {
    return layouts.getOrDefault(column, ListLayout.USUAL);
  }
}
