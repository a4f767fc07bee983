package io.lanceidx.core.verify;

import com.google.protobuf.ByteString;
import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.format.Receipt;
import io.lanceidx.core.format.ReceiptProto;
import io.lanceidx.core.io.FailedReadException;
import io.lanceidx.core.io.TableFiles;
import io.lanceidx.core.io.UnusableFileException;
import io.lanceidx.core.mask.LiveRows;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.task.ReadContext;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** A segment's {@link Receipt}, as it bears on one version of its table. */
public final class SegmentReceipt {
  /** What a receipt says of a fragment. */
  enum Finding {
    AGREES,
    DISAGREES,
    SILENT
  }

  private record Subject(int fragment, List<String> dataFiles) {}

  /** How many this JVM has written, so that it forgets what it found missing. */
  static final AtomicLong WRITTEN = new AtomicLong();

  private final Engine engine;
  private final TableVersion table;
  private final UUID segment;
  private final TableFiles files;
  private final ManifestFile manifest;
  private final Set<Integer> fieldIds;
  private final Map<Subject, ReceiptProto.Receipt.Fragment> entries = new LinkedHashMap<>();
  private boolean olderWriter;
  private boolean listsAllSources;

  private SegmentReceipt(
      Engine engine, TableVersion table, UUID segment, int fieldId, TableFiles files) {
    this.engine = engine;
    this.table = table;
    this.segment = segment;
    this.files = files;
    this.manifest = engine.manifestsUpTo(table.id()).orElseThrow().existing(table.version());
    this.fieldIds = manifest.idsWithin(fieldId);
    try {
      ReceiptProto.Receipt stored = Receipt.parse(files.readAll(pathOf(segment)), segment);
      olderWriter = stored.getOlderWriter();
      listsAllSources = stored.getListsAllSources();
      stored
          .getFragmentsList()
          .forEach(
              entry -> entries.put(new Subject(entry.getId(), entry.getDataFilesList()), entry));
    } catch (UnusableFileException noProof) {
      // A store that forbids listing also refuses a file that is merely missing.
    }
  }

  /**
   * Empty on a store whose files can't be reached. Throws a {@link FailedReadException} if the
   * manifest can't be read.
   */
  public static Optional<SegmentReceipt> of(
      Engine engine, TableVersion table, UUID segment, int fieldId) {
    return TableFiles.of(table.location())
        .map(files -> new SegmentReceipt(engine, table, segment, fieldId, files));
  }

  public static Optional<SegmentReceipt> of(
      Engine engine, Snapshot snapshot, IndexSegment segment) {
    return of(engine, snapshot.table(), segment.uuid(), segment.fieldIds().get(0));
  }

  static String pathOf(UUID segment) {
    return IndexSegment.folderOf(segment) + "/" + Receipt.FILE;
  }

  /** Whether the segment was built for a table with an {@link OlderWriter}. */
  boolean knowsOlderWriter() {
    return olderWriter;
  }

  /** For the next time that it is written. */
  public void addOlderWriter() {
    olderWriter = true;
  }

  /** Writes the first receipt of a segment that was just built from these fragments. */
  public void noteBuild(List<Fragment> sources) {
    listsAllSources = true;
    sources.forEach(
        fragment -> entries.put(subjectOf(fragment), entryFor(fragment, Verdict.ofBuild())));
    write();
  }

  /** Whether the segment was built from just these fragments, as they are now. */
  boolean wasBuiltFrom(List<Fragment> fragments) {
    return listsAllSources
        && entries
            .keySet()
            .equals(fragments.stream().map(this::subjectOf).collect(Collectors.toSet()));
  }

  /** Those of the fragments that it does not vouch for. */
  public List<Fragment> lacking(List<Fragment> fragments) {
    Map<Fragment, Finding> findings = findings(fragments);
    return fragments.stream().filter(fragment -> findings.get(fragment) != Finding.AGREES).toList();
  }

  /**
   * It reads the deletion files of the fragments that had deleted rows when they were compared, and
   * have others now.
   */
  Map<Fragment, Finding> findings(List<Fragment> fragments) {
    Map<Fragment, Finding> findings = new HashMap<>();
    try (ReadContext context = new ReadContext(engine, table)) {
      LiveRows.prefetch(
          fragments.stream().filter(fragment -> !doubtfulRowsOf(fragment).isEmpty()).toList(),
          context);
      for (Fragment fragment : fragments) {
        ReceiptProto.Receipt.Fragment entry = entries.get(subjectOf(fragment));
        Finding finding = Finding.SILENT;
        if (entry != null && Verdict.liveAmong(doubtfulRowsOf(fragment), fragment, context) == 0) {
          finding = Finding.AGREES;
        } else if (entry != null && entry.getDeletionFile().isEmpty()) {
          finding = Finding.DISAGREES;
        }
        findings.put(fragment, finding);
      }
    }
    return findings;
  }

  /** The offsets that its entry does not vouch for, unless they are plainly deleted. */
  private RoaringBitmap doubtfulRowsOf(Fragment fragment) {
    ReceiptProto.Receipt.Fragment entry = entries.get(subjectOf(fragment));
    return entry == null
            || entry.getExceptions().isEmpty()
            || (!entry.getDeletionFile().isEmpty()
                && entry.getDeletionFile().equals(deletionFileOf(fragment)))
        ? new RoaringBitmap()
        : new ImmutableRoaringBitmap(ByteBuffer.wrap(entry.getExceptions().toByteArray()))
            .toRoaringBitmap();
  }

  /**
   * Adds the verdicts, and writes the receipt if that changes it. Throws a {@link
   * FailedReadException} if the store refuses.
   */
  public void note(Map<Fragment, Verdict> verdicts) {
    Set<Fragment> unvouched = Set.copyOf(lacking(List.copyOf(verdicts.keySet())));
    boolean changed = false;
    for (Map.Entry<Fragment, Verdict> each : verdicts.entrySet()) {
      if (unvouched.contains(each.getKey()) || !each.getValue().wrong().isEmpty()) {
        ReceiptProto.Receipt.Fragment entry = entryFor(each.getKey(), each.getValue());
        changed |= !entry.equals(entries.put(subjectOf(each.getKey()), entry));
      }
    }
    if (changed) {
      write();
    }
  }

  private void write() {
    files.write(
        pathOf(segment),
        Receipt.toBytes(
            segment,
            ReceiptProto.Receipt.newBuilder()
                .setOlderWriter(olderWriter)
                .setListsAllSources(listsAllSources)
                .addAllFragments(entries.values())));
    WRITTEN.incrementAndGet();
  }

  private ReceiptProto.Receipt.Fragment entryFor(Fragment fragment, Verdict verdict) {
    ReceiptProto.Receipt.Fragment.Builder entry =
        ReceiptProto.Receipt.Fragment.newBuilder()
            .setId(fragment.id())
            .addAllDataFiles(subjectOf(fragment).dataFiles());
    RoaringBitmap exceptions = RoaringBitmap.or(verdict.skipped(), verdict.wrong());
    if (!exceptions.isEmpty()) {
      ByteBuffer bytes = ByteBuffer.allocate(exceptions.serializedSizeInBytes());
      exceptions.serialize(bytes);
      entry
          .setExceptions(ByteString.copyFrom(bytes.array()))
          .setDeletionFile(verdict.wrong().isEmpty() ? deletionFileOf(fragment) : "");
    }
    return entry.build();
  }

  private Subject subjectOf(Fragment fragment) {
    return new Subject(fragment.id(), manifest.filesHolding(fragment.id(), fieldIds));
  }

  private String deletionFileOf(Fragment fragment) {
    Proto.FragmentEntry entry = manifest.fragments().get(fragment.id());
    return entry != null && entry.hasDeletionFile() ? ManifestFile.deletionFileOf(entry) : "";
  }
}
