package io.lanceidx.core.lance.write;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import java.nio.file.Files;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.CommitBuilder;

/**
 * Commits a new schema to an empty copy of a table, in a temporary folder. The schema reaches Lance
 * as Arrow, and only a commit shows what Lance makes of it.
 */
final class SchemaRehearsal {
  private SchemaRehearsal() {}

  /** The manifest that the commit makes, without fragments and indexes. */
  static ManifestFile of(TableLocation table, ManifestFile manifest, Schema schema) {
    return Datasets.call(
        "Can't change the columns of Lance table " + table,
        table,
        () -> {
          TableLocation copy = TableLocation.of(Files.createTempDirectory("lance-idx"));
          try {
            CommitGuard.filesOf(copy)
                .write(
                    ManifestNames.FOLDER + "/1" + ManifestNames.SUFFIX,
                    manifest.fileWith(
                        manifest.standalone().clearFragments().setVersion(1).build()));
            long version =
                new Committer(copy)
                    .commit(
                        empty ->
                            new Committer.Attempt(
                                new CommitBuilder(empty), 1, new NewColumns(schema)));
            return CommitGuard.landedManifest(copy, version).orElseThrow();
          } finally {
            TableRemoval.run(copy);
          }
        });
  }
}
