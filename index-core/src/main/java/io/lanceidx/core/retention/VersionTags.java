package io.lanceidx.core.retention;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.storage.Versions;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.Tag;
import io.lanceidx.core.table.VersionId;
import io.lanceidx.core.table.VersionSelector;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Has Lance list, make and drop a table's tags. None of that makes a version. */
public record VersionTags(Engine engine, TableLocation table) {
  private static final String FOLDER = "_refs/tags";

  /** Lance writes a name with any other character, and then can't list the table's tags. */
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,200}");

  /** In the order of their names. */
  public List<Tag> tags() {
    return versions().tags(latest()).stream().sorted(Comparator.comparing(Tag::name)).toList();
  }

  /** Tags a version of the main branch. Doing it twice does no harm, but a tag is never moved. */
  public Tag tag(String name, long version) {
    if (!NAME.matcher(name).matches()) {
      throw new LanceIdxException(
          "'%s' can't be the name of a tag. Use up to 200 of the letters A to Z, digits, '_', '-' and '.'."
              .formatted(name));
    }
    Tag tag = new Tag(name, VersionSelector.MAIN_BRANCH, version);
    if (tags().contains(tag)) {
      return tag;
    }
    try {
      versions().createTag(latest(), name, version);
    } catch (LanceIdxException failure) {
      if (!readsBack(tag)) {
        throw failure;
      }
    }
    if (!readsBack(tag)) {
      throw new RefusedChangeException(
          table,
          "tag '%s' does not read back as it was written. Its disk may be full".formatted(name));
    }
    if (versions().numbered(table, version).isEmpty()) {
      untag(name);
      throw new RefusedChangeException(
          table, "version %d has just expired, and so can't be tagged".formatted(version));
    }
    return tag;
  }

  /** Lance does not report a small write that fails, and one broken tag hides all others. */
  private boolean readsBack(Tag tag) {
    return !removeIfBroken(tag.name()) && tags().contains(tag);
  }

  /** Deletes a tag's file if it is cut short, or has a name that Lance can't list. */
  private boolean removeIfBroken(String name) {
    return Failures.call(
        "Can't check the tags of Lance table " + table,
        table,
        () -> {
          TableFiles files = TableFiles.of(table).orElse(null);
          if (files == null) {
            return false;
          }
          for (String file : files.list(FOLDER)) {
            String path = FOLDER + "/" + file;
            if (file.equals(URLEncoder.encode(name, UTF_8) + ".json")
                && (file.contains("%")
                    || !new String(files.readAll(path), UTF_8).strip().endsWith("}"))) {
              files.delete(path);
              return true;
            }
          }
          return false;
        });
  }

  /** Also removes a broken tag, whose version is then given as 0. */
  public Tag untag(String name) {
    if (removeIfBroken(name)) {
      return new Tag(name, VersionSelector.MAIN_BRANCH, 0);
    }
    List<Tag> tags = tags();
    Tag tag =
        tags.stream()
            .filter(known -> known.name().equals(name))
            .findAny()
            .orElseThrow(
                () ->
                    new LanceIdxException(
                        "Lance table %s has no tag '%s'. Its tags are %s."
                            .formatted(table, name, tags.stream().map(Tag::name).toList())));
    versions().deleteTag(latest(), name);
    return tag;
  }

  private Versions versions() {
    return engine.storage().versions();
  }

  private VersionId latest() {
    return engine.snapshots().find(table, VersionSelector.LATEST);
  }
}
