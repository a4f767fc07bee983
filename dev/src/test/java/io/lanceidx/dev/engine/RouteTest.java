package io.lanceidx.dev.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RouteTest {
  @Test
  void takesFragmentsAndFallbackFromTheScanNode() {
    String route = "Fragments: [metadata=0, index=6, scan=1], Fallback: [no index on [a, b]]";
    assertThat(Route.in("HashAggregate\n+- BatchScan t[n#1L] " + route + " RuntimeFilters: []"))
        .isEqualTo(route);
  }

  @Test
  void aLocalTableIsMetadata() {
    assertThat(Route.in("LocalTableScan [count(1)#1L]")).isEqualTo("metadata, no job");
  }

  @Test
  void anotherSourceHasNoRoute() {
    assertThat(Route.in("BatchScan parquet [id#1L]")).isEmpty();
  }
}
