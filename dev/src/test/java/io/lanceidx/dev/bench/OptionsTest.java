package io.lanceidx.dev.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.dev.engine.Contender;
import java.util.List;
import org.junit.jupiter.api.Test;

class OptionsTest {
  @Test
  void readsWordsAndFlags() {
    Options options = Options.parse(List.of("--only", "duckdb,lance-idx", "5M", "--conf", "a=b=c"));
    assertThat(options.words()).containsExactly("5M");
    assertThat(options.only()).containsExactly(Contender.LANCE_IDX, Contender.DUCKDB);
    assertThat(options.settings()).containsEntry("a", "b=c");
  }

  @Test
  void readsRowCounts() {
    assertThat(Options.rows("50M")).isEqualTo(50_000_000);
    assertThat(Options.rows("500k")).isEqualTo(500_000);
  }

  @Test
  void namesWhatIsWrong() {
    assertThatThrownBy(() -> Options.rows("many")).hasMessageContaining("'many'");
    assertThatThrownBy(() -> Options.parse(List.of("--heap"))).hasMessageContaining("--heap");
    assertThatThrownBy(() -> Options.parse(List.of("--only", "x"))).hasMessageContaining("'x'");
  }
}
