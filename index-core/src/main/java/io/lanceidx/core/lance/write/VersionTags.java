package io.lanceidx.core.lance.write;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.Datasets;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.lance.Dataset;

/** Has Lance list, make and drop a table's tags. None of that makes a version. */
public record VersionTags(TableLocation table) {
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
    Named tag = new Named(name, VersionSelector.MAIN_BRANCH, version);
    try {
      return onLatest(
          "make tag '%s' of".formatted(name),
          latest -> {
            latest.tags().create(name, version);
            return tag;
          });
    } catch (LanceIdxException failure) {
      return tags().stream().filter(tag::equals).findAny().orElseThrow(() -> failure);
    }
  }

  public Named untag(String name) {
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
