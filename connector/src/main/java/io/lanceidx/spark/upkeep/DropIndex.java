package io.lanceidx.spark.upkeep;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.change.Committer;
import io.lanceidx.core.change.RemoveIndex;
import io.lanceidx.core.table.Snapshot;
import io.lanceidx.core.table.TableLocation;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Removes an index of any type from the latest version. */
public final class DropIndex {
  private DropIndex() {}

  public static Dataset<Row> run(Upkeep upkeep, String name) {
    Snapshot snapshot = upkeep.latestToChange();
    TableLocation table = snapshot.table().location();
    List<TableIndex> indexes = TableIndex.of(snapshot);
    TableIndex index =
        indexes.stream()
            .filter(candidate -> candidate.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new LanceIdxException(
                        "Lance table %s has no index '%s'. Its indexes are %s."
                            .formatted(
                                table, name, indexes.stream().map(TableIndex::name).toList())));
    Committer.commit(upkeep.engine(), new RemoveIndex(table, name));
    return Report.ofIndexes("action STRING")
        .add(name, index.columnName(), index.type(), "dropped")
        .in(upkeep.spark());
  }
}
