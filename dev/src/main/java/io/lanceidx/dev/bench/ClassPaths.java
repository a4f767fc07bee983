package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.engine.Contender;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Each contender's class path. A peer's jars come from its POM in dev/peers, on first use. */
final class ClassPaths {
  private ClassPaths() {}

  static String own() {
    return System.getProperty("java.class.path");
  }

  static String of(Contender contender) throws IOException, InterruptedException {
    String harness = Folders.target().resolve("classes").toString();
    return switch (contender) {
      case LANCE_IDX, PARTIAL, OFF -> own();
      case PARQUET, SPARK_CACHED, FLOOR -> withoutConnector();
      case DUCKDB, DUCKDB_LOADED -> join(withoutConnector(), peer("duckdb"));
      // Its own Arrow has to come before Spark's.
      case LANCE_SPARK -> join(harness, peer("lance-spark"), peer("spark-3.5"));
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

  private static String peer(String name) throws IOException, InterruptedException {
    Path pom = Folders.dev().resolve("peers").resolve(name + ".xml");
    Path file = Folders.target().resolve(name + ".classpath");
    if (!Files.exists(file)
        || Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(pom)) < 0) {
      System.err.println("Resolving the jars of " + name);
      Files.deleteIfExists(file);
      Process maven =
          new ProcessBuilder(
                  "mvn",
                  "-B",
                  "-q",
                  "-f",
                  pom.toString(),
                  "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
                  "-Dmdep.outputFile=" + file)
              .redirectErrorStream(true)
              .start();
      byte[] output = maven.getInputStream().readAllBytes();
      if (maven.waitFor() != 0) {
        System.err.writeBytes(output);
        throw new DevException("Maven could not resolve " + pom + ". Leave it out with --only.");
      }
    }
    return Files.readString(file).strip();
  }

  private static String join(String... parts) {
    return String.join(File.pathSeparator, parts);
  }
}
