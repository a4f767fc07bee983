package io.lanceidx.core.lance.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.lance.index.Index;

/**
 * An index segment whose files are written, and which is part of no table until it is committed.
 */
public record StagedSegment(
    UUID id,
    String index,
    List<Integer> fieldIds,
    List<Integer> fragments,
    long builtFrom,
    Value.Bytes details,
    int version)
    implements Serializable {
  private static final byte[] LANCE_FILE_END = "LANC".getBytes(UTF_8);

  static StagedSegment of(Index built) {
    return new StagedSegment(
        built.uuid(),
        built.name(),
        List.copyOf(built.fields()),
        List.copyOf(built.fragments().orElseThrow()),
        built.datasetVersion(),
        new Value.Bytes(built.indexDetails().orElseThrow()),
        built.indexVersion());
  }

  static StagedSegment of(Proto.IndexEntry built, long builtFrom) {
    return new StagedSegment(
        ManifestFile.uuidOf(built),
        built.getName(),
        List.copyOf(built.getFieldIdsList()),
        ManifestFile.coverageOf(built).stream().sorted().toList(),
        builtFrom,
        new Value.Bytes(built.getDetails().toByteArray()),
        built.getVersion());
  }

  /** Under an older version of its layout, which its files must also follow. */
  public StagedSegment asVersion(int older) {
    return new StagedSegment(id, index, fieldIds, fragments, builtFrom, details, older);
  }

  /**
   * Throws unless it has files, and each ends as a Lance file does. A full disk or a DROP TABLE may
   * have got in between.
   */
  void requireWhole(TableLocation table) {
    TableFiles files = CommitGuard.filesOf(table);
    boolean whole =
        Datasets.call(
            "Can't check what was written to Lance table " + table,
            table,
            () -> {
              Map<String, Long> written =
                  new HashMap<>(files.filesUnder(IndexSegment.folderOf(id)));
              written.keySet().removeIf(path -> !path.endsWith(".lance") && !path.endsWith(".idx"));
              int end = LANCE_FILE_END.length;
              return (fragments.isEmpty() || !written.isEmpty())
                  && written.entrySet().stream()
                      .allMatch(
                          file ->
                              file.getValue() > end
                                  && Arrays.equals(
                                      files.read(file.getKey(), file.getValue() - end, end),
                                      LANCE_FILE_END));
            });
    if (!whole) {
      throw CommitGuard.refusal(
          table,
          "a file of index '%s' is gone or cut short. The table was dropped meanwhile, or its disk is full. Nothing was committed"
              .formatted(index));
    }
  }

  /** Deletes its files. No commit of it may have landed. */
  public void discard(TableLocation table) {
    TableFiles files = CommitGuard.filesOf(table);
    files.deleteAll(
        files.filesUnder(IndexSegment.folderOf(id)).keySet().stream()
            .filter(path -> !path.endsWith("/"))
            .toList());
  }

  Index covering(List<Integer> fragmentIds) {
    return Index.builder()
        .uuid(id)
        .name(index)
        .fields(fieldIds)
        .fragments(fragmentIds)
        .datasetVersion(builtFrom)
        .indexDetails(details.value())
        .indexVersion(version)
        .createdAt(Instant.now())
        .build();
  }
}
