package io.lanceidx.dev.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkloadReaderTest {
  @TempDir Path folder;

  @Test
  void everyWorkloadHasTablesAndNoOpenPlaceholder() throws IOException {
    WorkloadReader reader = new WorkloadReader(Path.of("workloads"), folder);
    assertThat(reader.names()).contains("corpus");
    for (String name : reader.names()) {
      if (name.startsWith("tpc")) {
        continue; // Their queries are downloaded when the benchmark first runs.
      }
      Workload workload = reader.read(name, OptionalLong.empty());
      assertThat(workload.tables()).as(name).isNotEmpty();
      assertThat(workload.toString()).doesNotContain("${");
    }
  }

  @Test
  void onlyEqualDefinitionsShareTheirFiles() throws IOException {
    WorkloadReader reader = new WorkloadReader(Path.of("workloads"), folder);
    assertThat(reader.read("corpus", OptionalLong.of(500)).tables().get(0).lance())
        .isEqualTo(reader.read("rows", OptionalLong.of(500)).tables().get(0).lance())
        .isNotEqualTo(reader.read("corpus", OptionalLong.of(501)).tables().get(0).lance())
        .isNotEqualTo(reader.read("fragments", OptionalLong.of(500)).tables().get(0).lance());
  }

  @Test
  void constantsAdvanceTogether() throws IOException {
    Workload workload =
        read(
            "-- @query q\n-- @vary a 1 | 2\n-- @vary b 'x' | 'y'\nSELECT ${a}, ${b},\n ${1..2: c#} FROM t;");
    assertThat(workload.queries().get(0).variants())
        .containsExactly("SELECT 1, 'x', c1, c2 FROM t", "SELECT 2, 'y', c1, c2 FROM t");
  }

  @Test
  void namesWhatIsWrong() {
    assertThatThrownBy(() -> read("-- @query q\n-- @very a 1")).hasMessageContaining("@very");
    assertThatThrownBy(() -> read("-- @query q\nSELECT ${a}")).hasMessageContaining("${a} has no");
    assertThatThrownBy(() -> read("-- @query q\n-- @vary a 1 | 2\nSELECT 1"))
        .hasMessageContaining("must use ${a}");
  }

  private Workload read(String queries) throws IOException {
    Path workload = Files.createDirectories(folder.resolve("w"));
    Files.writeString(workload.resolve("tables.sql"), "-- @table t\nSELECT 1");
    Files.writeString(workload.resolve("queries.sql"), queries);
    return new WorkloadReader(folder, folder).read("w", OptionalLong.empty());
  }
}
