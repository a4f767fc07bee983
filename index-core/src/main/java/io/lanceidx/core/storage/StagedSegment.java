package io.lanceidx.core.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.value.Value;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.LoggerFactory;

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

  public static StagedSegment of(Proto.IndexEntry built, long builtFrom) {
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
  public void requireWhole(TableLocation table) {
    TableFiles files = TableFiles.toChange(table);
    boolean whole =
        Failures.call(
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
      throw new RefusedChangeException(
          table,
          "a file of index '%s' is gone or cut short. The table was dropped meanwhile, or its disk is full. Nothing was committed"
              .formatted(index));
    }
  }

  /** Deletes its files, as far as the store lets it. No commit of it may have landed. */
  public void discard(TableLocation table) {
    TableFiles files = TableFiles.toChange(table);
    try {
      files.deleteAll(
          files.filesUnder(IndexSegment.folderOf(id)).keySet().stream()
              .filter(path -> !path.endsWith("/"))
              .toList());
    } catch (UnusableFileException refused) {
      LoggerFactory.getLogger(StagedSegment.class)
          .warn("Unused files stay in {}: {}", table, refused.getMessage());
    }
  }

  /** The same files, for no fragment. */
  public StagedSegment coveringNothing() {
    return new StagedSegment(id, index, fieldIds, List.of(), builtFrom, details, version);
  }
}
