package io.lanceidx.core.storage;

import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.IndexKind;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** Has Lance write the files of index segments. */
public interface IndexBuilds {
  /** An index of one of the kinds that are built here. */
  record Spec(String name, Column column, IndexKind kind) implements Serializable {}

  /** A clause such as "holds blobs", if Lance can't index the column. */
  Optional<String> whyUnindexable(TableVersion table, Column column);

  /** A segment for some fragments. It commits nothing, and each call writes files of its own. */
  StagedSegment buildPart(TableVersion table, Spec index, List<Integer> fragments);

  /** Builds the index for all fragments of a manifest, and tries to commit it on that manifest. */
  void buildWhole(TableLocation table, Value.Bytes manifest, Spec index);

  /** The same, to add the missing fragments to an index of any type. */
  void extend(TableLocation table, Value.Bytes manifest, String index);
}
