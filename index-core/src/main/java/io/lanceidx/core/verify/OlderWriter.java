package io.lanceidx.core.verify;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.io.Prefetch;
import io.lanceidx.core.table.IndexSegment;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableVersion;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Finds out whether a Lance before version 7 writes to a table. Its upserts look for a key in only
 * one segment of an index, and add a second row where they miss it. So such a table's indexes must
 * be in one segment each.
 */
public final class OlderWriter {
  private static final Pattern OLDER = Pattern.compile("[0-6]\\..*");
  private static final int VERSIONS_SEARCHED = 64;

  private OlderWriter() {}

  /**
   * By its recent versions, and by the receipts of the indexes that were built when it had others.
   */
  public static boolean shares(Engine engine, Snapshot snapshot) {
    TableVersion table = snapshot.table();
    List<Long> recent =
        LongStream.rangeClosed(Math.max(1, table.version() - VERSIONS_SEARCHED), table.version())
            .boxed()
            .toList();
    return engine.manifestsUpTo(table.id()).stream()
            .flatMap(history -> Prefetch.map(recent, history::at).stream())
            .flatMap(Optional::stream)
            .anyMatch(
                manifest -> OLDER.matcher(manifest.content().getWriter().getVersion()).matches())
        || snapshot.segments().stream()
            .filter(IndexSegment::isRead)
            .flatMap(segment -> SegmentReceipt.of(engine, snapshot, segment).stream())
            .anyMatch(SegmentReceipt::knowsOlderWriter);
  }
}
