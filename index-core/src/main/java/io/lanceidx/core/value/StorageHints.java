package io.lanceidx.core.value;

import java.util.HashMap;
import java.util.Map;

/**
 * What a column's Spark type does not say about how Lance stores it. Hints travel in the column's
 * metadata, so that a table which is read and saved again keeps its vectors, blobs and JSON. The
 * keys are those of lance-spark and of Arrow.
 */
public final class StorageHints {
  /** The length of every list, as in a vector column. */
  public static final String FIXED_SIZE = "arrow.fixed-size-list.size";

  /** {@code true} for binaries that are stored out of line. */
  public static final String BLOB = "lance-encoding:blob";

  /** {@link #JSON} for strings that are stored as binary JSON. */
  public static final String EXTENSION = "ARROW:extension:name";

  public static final String JSON = "arrow.json";

  /** Spark has no metadata for a list's elements or a map's values. Their keys get this prefix. */
  public static final String ELEMENT = "element.";

  private StorageHints() {}

  /** Whether the column, or its elements at any depth, are JSON. */
  public static boolean isJson(Map<String, String> hints) {
    return hints.containsValue(JSON);
  }

  /** The hints for the elements of a list or the values of a map. */
  public static Map<String, String> ofElements(Map<String, String> hints) {
    return withPrefix(hints, ELEMENT);
  }

  /** Those whose keys start with the prefix, without it. */
  static Map<String, String> withPrefix(Map<String, String> hints, String prefix) {
    Map<String, String> inner = new HashMap<>();
    hints.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            inner.put(key.substring(prefix.length()), value);
          }
        });
    return inner;
  }
}
