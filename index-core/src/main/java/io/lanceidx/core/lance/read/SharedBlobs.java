package io.lanceidx.core.lance.read;

import static java.util.Objects.requireNonNull;

import io.lanceidx.core.cache.ReadCache;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.history.ManifestHistory;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.table.Column;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads the blobs that a branch or a shallow clone shares with its source. In file formats 2.0 and
 * 2.1, lance-core looks for their data file under the wrong root.
 */
final class SharedBlobs {
  private final TableLocation table;
  private final ManifestFile manifest;
  private final Set<Integer> fieldIds;

  private SharedBlobs(TableLocation table, ManifestFile manifest, String column) {
    this.table = table;
    this.manifest = manifest;
    this.fieldIds =
        manifest.childrenOf(-1).stream()
            .filter(field -> field.getName().equals(column))
            .map(Proto.SchemaField::getId)
            .collect(Collectors.toSet());
  }

  /** Empty if the table shares no files. */
  static Optional<SharedBlobs> of(TableVersion table, Column column, ReadCache cache) {
    return ManifestHistory.of(table.id(), cache)
        .map(history -> history.existing(table.version()))
        .filter(manifest -> manifest.content().getBasesCount() > 0)
        .map(manifest -> new SharedBlobs(table.location(), manifest, column.root()));
  }

  byte[] read(long rowAddress, long position, int length) {
    Proto.DataFileEntry file =
        requireNonNull(manifest.fragments().get((int) (rowAddress >>> Integer.SIZE)))
            .getFilesList()
            .stream()
            .filter(each -> !Collections.disjoint(fieldIds, each.getFieldIdsList()))
            .findAny()
            .orElseThrow();
    TableLocation folder =
        manifest.basesOf(table.uri()).stream()
            .filter(base -> file.hasBase() && base.getId() == file.getBase())
            .findAny()
            .map(
                base ->
                    base.getIsTableRoot()
                        ? table.at(base.getPath()).below("data")
                        : table.at(base.getPath()))
            .orElseGet(() -> table.below("data"));
    return TableFiles.of(folder).orElseThrow().read(file.getPath(), position, length);
  }
}
