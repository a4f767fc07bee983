package io.lanceidx.core.lance.manifest;

import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.ManifestSummary;
import org.lance.Version;
import org.lance.fragment.DeletionFile;
import org.lance.fragment.DeletionFileType;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** Lists a table's fragments. */
final class ManifestFragments {
  private ManifestFragments() {}

  static List<Fragment> of(Dataset dataset, Version version) {
    if (!hasSoundRowCounts(dataset, version.getManifestSummary())) {
      return countByScan(dataset, version);
    }
    return dataset.getFragments().stream().map(fragment -> of(fragment.metadata())).toList();
  }

  private static Fragment of(FragmentMetadata fragment) {
    return new Fragment(
        fragment.getId(),
        Math.toIntExact(fragment.getPhysicalRows()),
        Math.toIntExact(fragment.getNumRows()),
        fragment.getFiles().stream().map(org.lance.fragment.DataFile::getPath).toList(),
        wasRewrittenInPlace(fragment),
        deletions(fragment));
  }

  /** The file that held a replaced column keeps a negative field id in its place. */
  private static boolean wasRewrittenInPlace(FragmentMetadata fragment) {
    return fragment.getFiles().stream()
        .anyMatch(file -> Arrays.stream(file.getFields()).anyMatch(id -> id < 0));
  }

  /**
   * Lance 0.7 recorded no row counts, and listing such fragments aborts the JVM. Lance 0.8 recorded
   * wrong ones. {@code countRows} knows about both.
   */
  private static boolean hasSoundRowCounts(Dataset dataset, ManifestSummary summary) {
    return summary.getTotalFragments() == 0
        || (summary.getTotalDataFileRows() > 0 && summary.getTotalRows() == dataset.countRows());
  }

  private static Deletions deletions(FragmentMetadata fragment) {
    DeletionFile file = fragment.getDeletionFile();
    if (file == null) {
      return Deletions.NONE;
    }
    Deletions.InFile named =
        Deletions.InFile.named(
            fragment.getId(),
            file.getReadVersion(),
            file.getId(),
            file.getFileType() == DeletionFileType.BITMAP ? "bin" : "arrow");
    return file.getBaseId().isPresent() ? new Deletions.Opaque(named.path()) : named;
  }

  private static List<Fragment> countByScan(Dataset dataset, Version version) {
    Map<Integer, IntSummaryStatistics> offsets = new LinkedHashMap<>();
    ScanOptions addresses =
        new ScanOptions.Builder().columns(List.of()).withRowAddress(true).build();
    try (LanceScanner scanner = dataset.newScan(addresses);
        ArrowReader reader = scanner.scanBatches()) {
      while (reader.loadNextBatch()) {
        UInt8Vector batch = (UInt8Vector) reader.getVectorSchemaRoot().getVector(0);
        for (int row = 0; row < batch.getValueCount(); row++) {
          IntSummaryStatistics seen =
              offsets.computeIfAbsent(
                  (int) (batch.get(row) >>> 32), id -> new IntSummaryStatistics());
          if ((int) batch.get(row) <= seen.getMax()) {
            throw new IOException(
                "two of its fragments have one id. Copy it with the tool that made it.");
          }
          seen.accept((int) batch.get(row));
        }
      }
    } catch (Exception error) {
      throw new IllegalStateException(error.getMessage(), error);
    }
    String name = "as of " + version.getDataTime().toInstant();
    List<Fragment> fragments = new ArrayList<>();

    for (var entry : offsets.entrySet()) {
      int live = (int) entry.getValue().getCount();
      int physical = entry.getValue().getMax() + 1;
      fragments.add(
          new Fragment(
              entry.getKey(),
              physical,
              live,
              List.of(entry.getKey() + " " + name),
              false,
              new Deletions.Opaque(name)));
    }
    return fragments;
  }
}
