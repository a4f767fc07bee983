package io.lanceidx.core.lance.rewrite;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.ManifestNames;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.commit.LanceCommits;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.UUID;

/**
 * Commits a new schema to an empty copy of a table, in a temporary folder. The schema reaches Lance
 * as Arrow, and only a commit shows what Lance makes of it.
 */
final class SchemaRehearsal {
  private SchemaRehearsal() {}

  /** The manifest that the commit makes, without fragments and indexes. */
  static ManifestFile of(ManifestFile manifest, Operation newSchema) throws IOException {
    TableLocation copy = TableLocation.of(Files.createTempDirectory("lance-idx"));
    TableFiles files = TableFiles.toChange(copy);
    try {
      files.write(
          ManifestNames.FOLDER + "/1" + ManifestNames.SUFFIX,
          manifest.fileWith(manifest.standalone().clearFragments().setVersion(1).build()));
      long version =
          new LanceCommits()
              .commit(Datasets.find(copy).orElseThrow(), newSchema, UUID.randomUUID(), Map.of());
      return new ManifestFile(
          files.readAll(ManifestNames.FOLDER + "/" + version + ManifestNames.SUFFIX));
    } finally {
      files.filesUnder("").keySet().forEach(files::delete);
    }
  }
}
