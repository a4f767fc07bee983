package io.lanceidx.core.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.retention.VersionTags;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.table.Tag;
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
    assertThat(Engine.ofJvm().snapshots().latest(TableLocation.of(path)).liveRows())
        .isEqualTo(60_000);
    assertThat(new VersionTags(Engine.ofJvm(), TableLocation.of(path)).tags())
        .extracting(Tag::name)
        .containsExactly("sound");
  }

  public static void main(String[] arguments) throws Exception {
    TableVersion table =
        Engine.ofJvm().snapshots().latest(TableLocation.of(Path.of(arguments[0]))).table();
    DeletedRows rows = new DeletedRows();
    LongStream.range(0, 30_000).forEach(row -> rows.add(2 * row));
    withFilesOfAtMost(
        "4000",
        () ->
            Committer.commit(
                Engine.ofJvm(), UpdateRows.deleting(table, rows))); // Enough for a manifest.
    withFilesOfAtMost(
        "0", () -> new VersionTags(Engine.ofJvm(), table.location()).tag("cut", table.version()));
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
