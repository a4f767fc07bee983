package io.lanceidx.core.io;

import io.lanceidx.core.table.TableLocation;

/**
 * Names one file's content, for cache keys. Lance gives each file a random name and never rewrites
 * one.
 *
 * @param table as in {@link TableLocation#identity}
 * @param changeStamp as in {@link TableFiles#changeStamp}
 */
public record FileIdentity(String table, String path, long changeStamp) {
  /** Throws {@link MissingFileException} for a local file that is missing. */
  public static FileIdentity of(TableLocation table, String path) {
    return new FileIdentity(
        table.identity(),
        path,
        TableFiles.of(table).map(files -> files.changeStamp(path)).orElse(0L));
  }
}
