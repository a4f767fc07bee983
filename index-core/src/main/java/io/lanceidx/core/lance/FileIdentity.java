package io.lanceidx.core.lance;

import io.lanceidx.core.table.TableLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Names one file's content, for cache keys. Lance gives each file a random name and never rewrites
 * one; a local file's size and time also tell if something else did.
 *
 * @param size -1 where it can't be known: lance-core has no call for it on an object store
 */
public record FileIdentity(String uri, long size, long modifiedMillis) {

  /** Throws {@link DamagedFileException} for a local file that is missing. */
  public static FileIdentity of(TableLocation location, String relativePath) {
    String uri = location.resolve(relativePath);
    Optional<Path> local = location.localFile(relativePath);
    if (local.isEmpty()) {
      return new FileIdentity(uri, -1, 0);
    }
    try {
      BasicFileAttributes file = Files.readAttributes(local.get(), BasicFileAttributes.class);
      return new FileIdentity(uri, file.size(), file.lastModifiedTime().toMillis());
    } catch (NoSuchFileException missing) {
      throw new DamagedFileException("it is missing");
    } catch (IOException error) {
      throw new DamagedFileException("it can't be read (" + error + ")");
    }
  }

  public OptionalLong knownSize() {
    return size < 0 ? OptionalLong.empty() : OptionalLong.of(size);
  }
}
