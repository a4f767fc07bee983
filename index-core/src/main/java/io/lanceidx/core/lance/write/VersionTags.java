package io.lanceidx.core.lance.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.lance.Dataset;

/** Has Lance list, make and drop a table's tags. None of that makes a version. */
public record VersionTags(TableLocation table) {
  private static final String FOLDER = "_refs/tags";

  /** Lance writes a name with any other character, and then can't list the table's tags. */
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,200}");

  /** A name for a version of a branch. */
  public record Named(String tag, String branch, long version) {}

  /** In the order of their names. */
  public List<Named> tags() {
    return onLatest("list the tags of", latest -> latest.tags().list()).stream()
        .map(
            tag ->
                new Named(
                    tag.getName(),
                    tag.getBranch().orElse(VersionSelector.MAIN_BRANCH),
                    tag.getVersion()))
        .sorted(Comparator.comparing(Named::tag))
        .toList();
  }

  /** Tags a version of the main branch. Doing it twice does no harm, but a tag is never moved. */
  public Named tag(String name, long version) {
    if (!NAME.matcher(name).matches()) {
      throw new LanceIdxException(
          "'%s' can't be the name of a tag. Use up to 200 of the letters A to Z, digits, '_', '-' and '.'."
              .formatted(name));
    }
    Named tag = new Named(name, VersionSelector.MAIN_BRANCH, version);
    if (tags().contains(tag)) {
      return tag;
    }
    try {
      onLatest(
          "make tag '%s' of".formatted(name),
          latest -> {
            latest.tags().create(name, version);
            return tag;
          });
    } catch (LanceIdxException failure) {
      if (!readsBack(tag)) {
        throw failure;
      }
    }
    if (!readsBack(tag)) {
      throw CommitGuard.refusal(
          table,
          "tag '%s' does not read back as it was written. Its disk may be full".formatted(name));
    }
    try (Dataset tagged = Datasets.find(table, version).orElse(null)) {
      if (tagged == null) {
        untag(name);
        throw CommitGuard.refusal(
            table, "version %d has just expired, and so can't be tagged".formatted(version));
      }
    }
    return tag;
  }

  /** Lance does not report a small write that fails, and one broken tag hides all others. */
  private boolean readsBack(Named tag) {
    return !removeIfBroken(tag.tag()) && tags().contains(tag);
  }

  /** Deletes a tag's file if it is cut short, or has a name that Lance can't list. */
  private boolean removeIfBroken(String name) {
    return Datasets.call(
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
  public Named untag(String name) {
    if (removeIfBroken(name)) {
      return new Named(name, VersionSelector.MAIN_BRANCH, 0);
    }
    List<Named> tags = tags();
    Named tag =
        tags.stream()
            .filter(known -> known.tag().equals(name))
            .findAny()
            .orElseThrow(
                () ->
                    new LanceIdxException(
                        "Lance table %s has no tag '%s'. Its tags are %s."
                            .formatted(table, name, tags.stream().map(Named::tag).toList())));
    return onLatest(
        "drop tag '%s' of".formatted(name),
        latest -> {
          latest.tags().delete(name);
          return tag;
        });
  }

  private <T> T onLatest(String purpose, Function<Dataset, T> work) {
    try (Dataset latest = Datasets.openLatest(table)) {
      return Datasets.call(
          "Can't %s Lance table %s".formatted(purpose, table), table, () -> work.apply(latest));
    }
  }
}
