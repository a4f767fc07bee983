package io.lanceidx.core.lance.write;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.storage.StagedFragment;
import io.lanceidx.core.storage.StagedFragments;
import io.lanceidx.core.value.Value;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.RowIdMeta;
import org.lance.fragment.VersionMeta;

/** A staged fragment as lance-core has it, and as a manifest does. */
public final class FragmentForms {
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
    List<DataFile> files =
        fragment.files().stream()
            .map(
                file ->
                    new DataFile(
                        file.name(),
                        ints(file.fieldIds()),
                        ints(file.columnNumbers()),
                        file.majorVersion(),
                        file.minorVersion(),
                        file.bytes(),
                        null))
            .toList();
    StagedFragment.Lineage lineage = fragment.lineage();
    return lineage == null
        ? new FragmentMetadata(id, files, fragment.rows(), null, null)
        : new FragmentMetadata(
            id,
            files,
            fragment.rows(),
            null,
            new RowIdMeta(json("Inline", lineage.ids())),
            new VersionMeta(json("inline", lineage.created())),
            new VersionMeta(json("inline", lineage.updated())));
  }

  /** A manifest like another, with just these fragments, numbered from 0. */
  public static byte[] previewIn(ManifestFile table, StagedFragments staged) {
    Proto.TableManifest.Builder preview = table.standalone().clearFragments();
    for (StagedFragment fragment : staged.fragments()) {
      Proto.FragmentEntry.Builder entry =
          Proto.FragmentEntry.newBuilder()
              .setId(preview.getFragmentsCount())
              .setRows(fragment.rows());
      for (StagedFragment.File file : fragment.files()) {
        entry.addFiles(
            Proto.DataFileEntry.newBuilder()
                .setPath(file.name())
                .addAllFieldIds(file.fieldIds())
                .addAllColumnNumbers(file.columnNumbers())
                .setMajorVersion(file.majorVersion())
                .setMinorVersion(file.minorVersion())
                .setSize(file.bytes()));
      }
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

  public static Value.Bytes bytesOf(String json) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    NUMBER.matcher(json).results().forEach(number -> bytes.write(Integer.parseInt(number.group())));
    return new Value.Bytes(bytes.toByteArray());
  }
}
