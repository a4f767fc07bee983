package io.lanceidx.core.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.roaringbitmap.RoaringBitmap;

@PropertyDefaults(tries = 20, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
@Tag("slow")
class AddressRemapFuzzTest {
  private static final int FIRST_NEW = 10;
  private static final int PADDING = 7;

  /** One compaction, of fragments 1 and 4 into two new ones. */
  private record Compaction(List<Long> survivors, int firstRows, ByteString mapping) {
    static Compaction draw(Random random) {
      List<Long> survivors = new ArrayList<>();
      ByteBuffer bytes = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN).putLong(2);
      for (int old : new int[] {1, 4}) {
        RoaringBitmap offsets = Fuzz.bitmap(random, 70_000);
        offsets.forEach((int offset) -> survivors.add(((long) old << 32) | offset));
        bytes.putInt(old).put(Fuzz.bytesOf(offsets));
      }
      int firstRows = random.nextInt(survivors.size() + 1);
      ByteString group =
          field(1, ByteString.copyFrom(bytes.flip()))
              .concat(field(3, number(1, FIRST_NEW).concat(number(2, firstRows))))
              .concat(
                  field(
                      3, number(1, FIRST_NEW + 1).concat(number(2, survivors.size() - firstRows))));
      return new Compaction(survivors, firstRows, field(1, number(1, 5).concat(field(3, group))));
    }

    void check(AddressRemap remap) {
      assertThat(remap.made(1)).isFalse();
      assertThat(Arrays.stream(remap.previousAddresses(FIRST_NEW)).boxed().toList())
          .isEqualTo(survivors.subList(0, firstRows));
      assertThat(Arrays.stream(remap.previousAddresses(FIRST_NEW + 1)).boxed().toList())
          .isEqualTo(survivors.subList(firstRows, survivors.size()));
    }
  }

  @Property(seed = "1")
  void inline(@ForAll long seed) {
    Random random = new Random(seed);
    Compaction compaction = Compaction.draw(random);
    byte[] details = field(2, field(1, compaction.mapping())).toByteArray();

    compaction.check(AddressRemap.parse(details, name -> new byte[0]));
    Fuzz.survivesDamage(
        random, details, bytes -> use(AddressRemap.parse(bytes, name -> new byte[0])));
  }

  @Property(seed = "2")
  void external(@ForAll long seed) {
    Random random = new Random(seed);
    Compaction compaction = Compaction.draw(random);
    byte[] file = ByteString.copyFrom(new byte[PADDING]).concat(compaction.mapping()).toByteArray();
    ByteString pointer =
        field(1, ByteString.copyFromUtf8("details.binpb"))
            .concat(number(2, PADDING))
            .concat(number(3, compaction.mapping().size()));
    byte[] details = field(2, field(2, pointer)).toByteArray();

    compaction.check(AddressRemap.parse(details, Map.of("details.binpb", file)::get));
    Fuzz.survivesDamage(random, file, bytes -> use(AddressRemap.parse(details, name -> bytes)));
    Fuzz.survivesDamage(random, details, bytes -> use(AddressRemap.parse(bytes, name -> file)));
  }

  /** Following origins back must come to an end. */
  private static void use(AddressRemap remap) {
    for (int id = 0; id < 128; id++) {
      if (remap.made(id)) {
        assertThat(Arrays.stream(remap.previousAddresses(id)).map(at -> at >>> 32).max().orElse(-1))
            .isLessThan(id);
      }
    }
  }

  private static ByteString field(int field, ByteString content) {
    return encode(field, UnknownFieldSet.Field.newBuilder().addLengthDelimited(content));
  }

  private static ByteString number(int field, long value) {
    return encode(field, UnknownFieldSet.Field.newBuilder().addVarint(value));
  }

  private static ByteString encode(int field, UnknownFieldSet.Field.Builder value) {
    return UnknownFieldSet.newBuilder().addField(field, value.build()).build().toByteString();
  }
}
