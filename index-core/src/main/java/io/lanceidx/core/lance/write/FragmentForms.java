package io.lanceidx.core.lance.write;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.storage.StagedFragment;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.value.Value;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.RowIdMeta;
import org.lance.fragment.VersionMeta;

/** A staged fragment as lance-core has it, and as a manifest does. */
public final class FragmentForms {
  private static final long STABLE_ROW_IDS = 2;
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private FragmentForms() {}

  public static StagedFragments of(List<FragmentMetadata> fragments) {
    return new StagedFragments(fragments.stream().map(FragmentForms::of).toList(), Set.of());
  }

  private static StagedFragment of(FragmentMetadata fragment) {
    List<StagedFragment.File> files =
        fragment.getFiles().stream()
            .map(
                file ->
                    new StagedFragment.File(
                        file.getPath(),
                        Arrays.stream(file.getFields()).boxed().toList(),
                        Arrays.stream(file.getColumnIndices()).boxed().toList(),
                        file.getFileMajorVersion(),
                        file.getFileMinorVersion(),
                        file.getFileSizeBytes()))
            .toList();
    return new StagedFragment(
        files,
        fragment.getPhysicalRows(),
        fragment.getRowIdMeta() == null
            ? null
            : new StagedFragment.Lineage(
                bytesOf(fragment.getRowIdMeta().getMetadata()),
                bytesOf(fragment.getCreatedAtVersionMeta().getMetadata()),
                bytesOf(fragment.getLastUpdatedAtVersionMeta().getMetadata())));
  }

  /** What to commit. Lance gives a fragment of id 0 a new one. */
  public static List<FragmentMetadata> toLance(StagedFragments staged, IntSupplier ids) {
    if (!staged.spoiledColumns().isEmpty()) {
      throw new IllegalStateException(
          "The files don't hold the columns " + staged.spoiledColumns());
    }
    return staged.fragments().stream().map(fragment -> toLance(fragment, ids.getAsInt())).toList();
  }

  private static FragmentMetadata toLance(StagedFragment fragment, int id) {
    List<DataFile> files = fragment.files().stream().map(file -> toLance(file.toEntry())).toList();
    StagedFragment.Lineage lineage = fragment.lineage();
    return lineage == null
        ? new FragmentMetadata(id, files, fragment.rows(), null, null)
        : new FragmentMetadata(
            id,
            files,
            fragment.rows(),
            null,
            new RowIdMeta(json("Inline", lineage.ids())),
            versionsOf(lineage.created()),
            versionsOf(lineage.updated()));
  }

  public static DataFile toLance(Proto.DataFileEntry file) {
    return new DataFile(
        file.getPath(),
        ints(file.getFieldIdsList()),
        ints(file.getColumnNumbersList()),
        file.getMajorVersion(),
        file.getMinorVersion(),
        file.getSize() == 0 ? null : file.getSize(),
        file.hasBase() ? file.getBase() : null);
  }

  private static @Nullable VersionMeta versionsOf(Value.Bytes encoded) {
    return encoded.value().length == 0 ? null : new VersionMeta(json("inline", encoded));
  }

  /** Says that one version has last changed all of so many rows. */
  public static VersionMeta allOfVersion(long version, long rows) {
    return new VersionMeta(
        json(
            "inline",
            new Value.Bytes(
                Proto.RowVersions.newBuilder()
                    .addRuns(runOf(version, 0, rows))
                    .build()
                    .toByteArray())));
  }

  public static Proto.RowVersions.Run runOf(long version, long start, long end) {
    return Proto.RowVersions.Run.newBuilder()
        .setVersion(version)
        .setRows(
            Proto.RowVersions.Run.Rows.newBuilder()
                .setRange(
                    Proto.RowVersions.Run.Rows.Range.newBuilder().setStart(start).setEnd(end)))
        .build();
  }

  /** The fragments, each with the lineage of its stretch of all their rows. */
  public static StagedFragments withLineage(
      StagedFragments staged, BiFunction<Integer, Integer, StagedFragment.Lineage> ofRows) {
    List<StagedFragment> described = new ArrayList<>();
    int first = 0;
    for (StagedFragment fragment : staged.fragments()) {
      int end = first + Math.toIntExact(fragment.rows());
      described.add(
          new StagedFragment(fragment.files(), fragment.rows(), ofRows.apply(first, end)));
      first = end;
    }
    return new StagedFragments(described, staged.spoiledColumns());
  }

  /**
   * Lance stores ascending ids in far fewer bytes, so each such run is encoded alone. Protobufs
   * join end to end.
   */
  public static Value.Bytes idsOf(long[] ids, int first, int end) {
    ByteArrayOutputStream runs = new ByteArrayOutputStream();
    for (int start = first, next = first + 1; next <= end; next++) {
      if (next == end || ids[next] < ids[next - 1]) {
        runs.writeBytes(
            bytesOf(RowIdMeta.fromRowIds(Arrays.copyOfRange(ids, start, next)).getMetadata())
                .value());
        start = next;
      }
    }
    return new Value.Bytes(runs.toByteArray());
  }

  /** A manifest like another, with just these fragments, numbered from 0. */
  public static byte[] previewIn(ManifestFile table, StagedFragments staged) {
    Proto.TableManifest.Builder preview = table.standalone().clearFragments();
    if (staged.fragments().stream().allMatch(fragment -> fragment.lineage() == null)) {
      preview
          .setReaderFlags(preview.getReaderFlags() & ~STABLE_ROW_IDS)
          .setWriterFlags(preview.getWriterFlags() & ~STABLE_ROW_IDS);
    }
    for (StagedFragment fragment : staged.fragments()) {
      Proto.FragmentEntry.Builder entry =
          Proto.FragmentEntry.newBuilder()
              .setId(preview.getFragmentsCount())
              .setRows(fragment.rows());
      fragment.files().forEach(file -> entry.addFiles(file.toEntry()));
      if (fragment.lineage() != null) {
        entry
            .setRowIds(ByteString.copyFrom(fragment.lineage().ids().value()))
            .setCreationVersions(ByteString.copyFrom(fragment.lineage().created().value()))
            .setUpdateVersions(ByteString.copyFrom(fragment.lineage().updated().value()));
      }
      preview.addFragments(entry);
    }
    return preview
        .setLastFragmentId(Math.max(table.lastFragmentId(), staged.size()))
        .build()
        .toByteArray();
  }

  private static int[] ints(List<Integer> numbers) {
    return numbers.stream().mapToInt(Integer::intValue).toArray();
  }

  /** lance-core passes a lineage's bytes as JSON, such as {@code {"inline":[10,2]}}. */
  private static String json(String key, Value.Bytes bytes) {
    return IntStream.range(0, bytes.value().length)
        .mapToObj(at -> String.valueOf(Byte.toUnsignedInt(bytes.value()[at])))
        .collect(joining(",", "{\"" + key + "\":[", "]}"));
  }

  private static Value.Bytes bytesOf(String json) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    NUMBER.matcher(json).results().forEach(number -> bytes.write(Integer.parseInt(number.group())));
    return new Value.Bytes(bytes.toByteArray());
  }
}
