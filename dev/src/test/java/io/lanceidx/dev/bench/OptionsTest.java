package io.lanceidx.dev.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.dev.bench.Options.Choice;
import io.lanceidx.dev.engine.Contender;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OptionsTest {
  @Test
  void readsRowsAndFlags() {
    Options options = parse("--only duckdb,lance-idx 5M --conf a=b=c --queries 2,7");
    assertThat(options.workloads()).containsExactly(new Choice("corpus", Optional.empty()));
    assertThat(options.rows()).hasValue(5_000_000);
    assertThat(options.only()).containsExactly(Contender.LANCE_IDX, Contender.DUCKDB);
    assertThat(options.settings()).containsEntry("a", "b=c");
    assertThat(options.queries()).containsExactly("2", "7");
  }

  @Test
  void readsWorkloadsWithTheirHeaps() {
    assertThat(parse("ssb-flat@1g nulls").workloads())
        .containsExactly(
            new Choice("ssb-flat", Optional.of("1g")), new Choice("nulls", Optional.empty()));
  }

  @Test
  void namesWhatIsWrong() {
    assertThatThrownBy(() -> parse("5x")).hasMessageContaining("'5x'");
    assertThatThrownBy(() -> parse("--heap")).hasMessageContaining("--heap needs");
    assertThatThrownBy(() -> parse("corpus@big")).hasMessageContaining("corpus@big");
    assertThatThrownBy(() -> parse("--only x")).hasMessageContaining("'x'");
  }

  private static Options parse(String line) {
    return Options.parse(List.of(line.split(" ")));
  }
}
