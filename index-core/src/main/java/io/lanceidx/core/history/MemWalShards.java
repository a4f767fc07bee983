package io.lanceidx.core.history;

import com.google.protobuf.InvalidProtocolBufferException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.io.DamagedFileException;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads the state of a MemWAL, Lance's write-ahead log. Its writers append to a log for each shard,
 * and flush that to numbered generations. Neither makes a version of the table.
 */
public final class MemWalShards {
  public static final String INDEX = "__lance_mem_wal";
  private static final String FOLDER = "_mem_wal";

  /** A manifest or a log entry is named after its number, in binary with the lowest bit first. */
  private static final Pattern NUMBERED = Pattern.compile("[01]{64}\\.(binpb|arrow)");

  private static final Pattern PLAIN_NAME = Pattern.compile("\\w[\\w.-]*");

  /** A generation, and its folder under the table's root. */
  public record Flushed(String shard, long number, String folder) {}

  private final TableFiles files;
  private final Map<String, Proto.ShardManifest> shards = new TreeMap<>();

  /** Throws an {@link UnusableFileException} unless every shard can be read. */
  public MemWalShards(TableFiles files) {
    this.files = files;
    List<String> names =
        files.list(FOLDER).stream()
            .filter(name -> name.endsWith("/"))
            .map(name -> name.replace("/", ""))
            .toList();
    Iterator<Proto.ShardManifest> manifests = Prefetch.map(names, this::manifestOf).iterator();
    names.forEach(name -> shards.put(name, manifests.next()));
  }

  public static Optional<Proto.MemWalDetails> detailsIn(ManifestFile manifest) {
    return manifest.indexes().stream()
        .filter(index -> index.getName().equals(INDEX))
        .findAny()
        .map(
            index -> {
              try {
                return Proto.MemWalDetails.parseFrom(index.getDetails().getMessage());
              } catch (InvalidProtocolBufferException malformed) {
                throw new DamagedFileException("the description of its MemWAL is damaged");
              }
            });
  }

  /** By shard, the last generation that is in the table. */
  public static Map<String, Long> mergedBy(Proto.MemWalDetails details) {
    return details.getMergedList().stream()
        .collect(
            Collectors.toUnmodifiableMap(
                merged -> ManifestFile.uuidOf(merged.getShard()).toString(),
                Proto.MemWalDetails.Merged::getGeneration,
                Math::max));
  }

  /** Those that are newer than the merged ones, oldest first in each shard. */
  public List<Flushed> generationsAfter(Map<String, Long> merged) {
    List<Flushed> generations = new ArrayList<>();
    shards.forEach(
        (shard, manifest) -> {
          for (Proto.ShardManifest.Generation each : manifest.getGenerationsList()) {
            DamagedFileException.check(
                PLAIN_NAME.matcher(each.getFolder()).matches(), "a shard's manifest is damaged");
            if (each.getNumber() > merged.getOrDefault(shard, -1L)) {
              generations.add(
                  new Flushed(
                      shard, each.getNumber(), String.join("/", FOLDER, shard, each.getFolder())));
            }
          }
        });
    generations.sort(Comparator.comparing(Flushed::shard).thenComparingLong(Flushed::number));
    return generations;
  }

  /** Whether some log has entries that are in no generation yet. */
  public boolean hasUnflushedWrites() {
    return shards.entrySet().stream()
        .anyMatch(
            shard ->
                newestIn(FOLDER + "/" + shard.getKey() + "/wal")
                    .filter(entry -> numberOf(entry) > shard.getValue().getLastFlushedLogEntry())
                    .isPresent());
  }

  private Proto.ShardManifest manifestOf(String shard) {
    String folder = FOLDER + "/" + shard + "/manifest";
    Optional<String> newest = newestIn(folder);
    try {
      return newest.isEmpty()
          ? Proto.ShardManifest.getDefaultInstance()
          : Proto.ShardManifest.parseFrom(nonEmpty(files.readAll(folder + "/" + newest.get())));
    } catch (InvalidProtocolBufferException malformed) {
      throw new DamagedFileException("a shard's manifest is damaged");
    }
  }

  private static byte[] nonEmpty(byte[] manifest) {
    DamagedFileException.check(manifest.length > 0, "a shard's manifest is empty");
    return manifest;
  }

  private Optional<String> newestIn(String folder) {
    return files.list(folder).stream()
        .filter(NUMBERED.asMatchPredicate())
        .max(Comparator.comparingLong(MemWalShards::numberOf));
  }

  private static long numberOf(String name) {
    return Long.reverse(Long.parseUnsignedLong(name, 0, Long.SIZE, 2));
  }
}
