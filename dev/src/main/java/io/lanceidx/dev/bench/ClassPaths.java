package io.lanceidx.dev.bench;

import io.lanceidx.dev.Folders;
import io.lanceidx.dev.Peers;
import io.lanceidx.dev.engine.Contender;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** Each contender's class path. */
final class ClassPaths {
  private ClassPaths() {}

  static String own() {
    return System.getProperty("java.class.path");
  }

  static String of(Contender contender) throws IOException {
    String harness = Folders.target().resolve("classes").toString();
    return switch (contender) {
      case LANCE_IDX, PARTIAL, OFF -> own();
      case PARQUET, SPARK_CACHED, FLOOR -> withoutConnector();
      case DUCKDB, DUCKDB_LOADED -> join(withoutConnector(), Peers.classPath("duckdb"));
      case COMET -> join(harness, Peers.classPath("comet"));
      // Its own Arrow has to come before Spark's.
      case LANCE_SPARK ->
          join(harness, Peers.classPath("lance-spark"), Peers.classPath("spark-3.5"));
      case BESIDE -> join(of(Contender.LANCE_SPARK), Peers.bundleForLanceSpark());
    };
  }

  /** The connector's session extension loads itself, and a peer must not pay for its rules. */
  private static String withoutConnector() {
    Path connector = Folders.dev().resolveSibling("connector");
    return join(
        Arrays.stream(own().split(File.pathSeparator))
            .filter(entry -> !Path.of(entry).normalize().startsWith(connector))
            .toArray(String[]::new));
  }

  private static String join(String... parts) {
    return String.join(File.pathSeparator, parts);
  }
}
