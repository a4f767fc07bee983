package io.lanceidx.core.format;

import static io.lanceidx.core.testing.TableBuilder.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.lanceidx.core.engine.Engine;
import io.lanceidx.core.table.Deletions;
import io.lanceidx.core.table.Fragment;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.testing.TableBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

@PropertyDefaults(tries = 100, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
@Tag("slow")
class DeletionVectorsFuzzTest {
  @Property(seed = "1")
  void roaringFiles(@ForAll long seed) {
    Random random = new Random(seed);
    int rows = 1 + random.nextInt(5 << 16);
    RoaringBitmap deleted = Fuzz.bitmap(random, rows);
    Fragment fragment =
        new Fragment(0, rows, rows - deleted.getCardinality(), List.of(), false, Deletions.NONE);
    byte[] sound = Fuzz.bytesOf(deleted);

    assertThat(DeletionVectors.parse("d.bin", sound, fragment).toRoaringBitmap())
        .isEqualTo(deleted);
    Fuzz.survivesDamage(random, sound, bytes -> read("d.bin", bytes, fragment));
  }

  @Property(seed = "2", tries = 20)
  void arrowFilesThatLanceWrote(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    int every = 2 + random.nextInt(300);
    Path table =
        TableBuilder.create(column("id", TableBuilder.INT))
            .append(3000, 3000, row -> new Object[] {row})
            .delete("id % " + every + " = 0")
            .path();
    Fragment fragment =
        Engine.ofJvm().snapshots().latest(TableLocation.of(table)).fragments().get(0);
    String file = ((Deletions.InFile) fragment.deletions()).path();
    byte[] sound = Files.readAllBytes(table.resolve(file));

    assertThat(file).endsWith(".arrow");
    assertThat(DeletionVectors.parse(file, sound, fragment).toArray())
        .isEqualTo(IntStream.range(0, 3000).filter(row -> row % every == 0).toArray());
    for (int round = 0; round < 10; round++) {
      Fuzz.survivesDamage(random, sound, bytes -> read(file, bytes, fragment));
    }
  }

  /** Neither format has a checksum, so all that can hold is agreement with the manifest. */
  private static void read(String file, byte[] bytes, Fragment fragment) {
    ImmutableRoaringBitmap deleted = DeletionVectors.parse(file, bytes, fragment);
    assertThat(ImmutableRoaringBitmap.flip(deleted, 0L, fragment.physicalRows()).getCardinality())
        .isEqualTo(fragment.liveRows());
  }
}
