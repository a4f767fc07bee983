package io.lanceidx.core.lance.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lanceidx.core.lance.manifest.SnapshotLoader;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.core.testing.ChildJvm;
import io.lanceidx.core.testing.TableBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Lance does not report a small write that fails. A limit on the size of files makes one fail for
 * real.
 */
class FullDiskTest {
  private static final Path PRLIMIT = Path.of("/usr/bin/prlimit");

  @Test
  void commitsNoDeletionFileAndKeepsNoTagThatIsCutShort() throws Exception {
    assumeTrue(Files.exists(PRLIMIT), "This needs Linux's prlimit.");
    Path path =
        TableBuilder.create(TableBuilder.column("n", TableBuilder.INT))
            .append(60_000, 60_000, row -> new Object[] {row})
            .tag("sound")
            .path();

    ChildJvm child = ChildJvm.run(FullDiskTest.class, Map.of(), List.of(path.toString()));

    assertThat(child.output())
        .contains("its new deletion file does not read back", "tag 'cut' does not read back");
    assertThat(SnapshotLoader.load(TableLocation.of(path), VersionSelector.LATEST).liveRows())
        .isEqualTo(60_000);
    assertThat(new VersionTags(TableLocation.of(path)).tags())
        .extracting(VersionTags.Named::tag)
        .containsExactly("sound");
  }

  public static void main(String[] arguments) throws Exception {
    TableVersion table =
        SnapshotLoader.load(TableLocation.of(Path.of(arguments[0])), VersionSelector.LATEST)
            .table();
    DeletedRows rows = new DeletedRows();
    LongStream.range(0, 30_000).forEach(row -> rows.add(2 * row));
    withFilesOfAtMost("4000", () -> rows.commit(table)); // Enough for a manifest.
    withFilesOfAtMost("0", () -> new VersionTags(table.location()).tag("cut", table.version()));
  }

  private static void withFilesOfAtMost(String bytes, Runnable change) throws Exception {
    limit(bytes);
    Throwable failure = catchThrowable(change::run);
    limit("unlimited");
    System.out.println(failure);
  }

  private static void limit(String bytes) throws Exception {
    new ProcessBuilder(
            PRLIMIT.toString(),
            "--pid",
            String.valueOf(ProcessHandle.current().pid()),
            "--fsize=" + bytes + ":")
        .start()
        .waitFor();
  }
}
