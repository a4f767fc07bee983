package io.lanceidx.core.lance.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TableBuilder;
import io.lanceidx.core.testing.TestTables;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.lance.CommitBuilder;
import org.lance.operation.ReserveFragments;

/** What a commit does about events in the last instant. */
class CommitterTest {
  @Test
  void aCommitJustAfterADropDoesNotBringTheTableBack() {
    Path path =
        TableBuilder.create(TableBuilder.column("n", TableBuilder.INT)).appendValues(1).path();
    TableLocation table = TableLocation.of(path);

    assertThatThrownBy(
            () ->
                new Committer(table)
                    .commit(
                        latest -> {
                          TableRemoval.run(table);
                          return new Committer.Attempt(
                              new CommitBuilder(latest),
                              latest.version(),
                              ReserveFragments.builder().numFragments(1).build());
                        }))
        .isInstanceOf(LanceIdxException.class);
    assertThat(SnapshotLoader.exists(table)).isFalse();
  }

  /** As if the drop had come between Lance's last look at the table and its write. */
  @Test
  void aVersionThatHasNeitherAPastNorItsFilesIsTakenBack() {
    TableBuilder built =
        TableBuilder.create(TableBuilder.column("n", TableBuilder.INT)).appendValues(1).cleanUp();
    TableLocation table = TableLocation.of(built.path());
    new Committer(table).takeBackIfDropped(2);
    TestTables.delete(built.path().resolve("data"));

    assertThatThrownBy(() -> new Committer(table).takeBackIfDropped(2))
        .hasMessageContaining("dropped meanwhile");
    assertThat(SnapshotLoader.exists(table)).isFalse();
  }
}
