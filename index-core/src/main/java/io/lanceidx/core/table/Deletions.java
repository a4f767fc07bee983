package io.lanceidx.core.table;

import java.io.Serializable;

/** The handle of a fragment's deletion vector. */
public sealed interface Deletions extends Serializable {
  Deletions NONE = new None();

  record None() implements Deletions {}

  /**
   * A file under the table's root: a portable Roaring bitmap ({@code .bin}) or an Arrow IPC file
   * ({@code .arrow}) of deleted offsets.
   */
  record InFile(String path) implements Deletions {
    public static InFile named(int fragment, long readVersion, long id, String suffix) {
      return new InFile(
          "_deletions/%s-%s-%s.%s"
              .formatted(fragment, readVersion, Long.toUnsignedString(id), suffix));
    }
  }

  /**
   * Only Lance can read it: it lies under another table's root, or the manifest is too old to say.
   *
   * @param name changes whenever the deleted rows do
   */
  record Opaque(String name) implements Deletions {}
}
