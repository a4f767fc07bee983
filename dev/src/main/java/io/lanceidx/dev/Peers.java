package io.lanceidx.dev;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The jars that only a benchmark needs. Each set has a POM in dev/peers, and is resolved on first
 * use.
 */
public final class Peers {
  private static final Set<Path> BUILT = new HashSet<>();

  private Peers() {}

  public static String classPath(String name) throws IOException {
    Path pom = Folders.dev().resolve("peers").resolve(name + ".xml");
    Path file = Folders.target().resolve(name + ".classpath");
    if (!Files.exists(file)
        || Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(pom)) < 0) {
      System.err.println("Resolving the jars of " + name);
      Files.deleteIfExists(file);
      maven(
          pom,
          "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
          "-Dmdep.outputFile=" + file);
    }
    return Files.readString(file).strip();
  }

  /**
   * Builds this project's bundle for the Spark that lance-spark runs on, and leaves the user's own
   * bundle alone.
   */
  public static String bundleForLanceSpark() throws IOException {
    Path folder = Folders.target().resolve("spark-3.5-bundle");
    if (BUILT.add(folder)) {
      System.err.println("Building the bundle for Spark 3.5");
      maven(
          Folders.dev().resolveSibling("pom.xml"),
          "-Pspark-3.5",
          "-Dquick",
          "-DskipTests",
          "-pl",
          "connector",
          "-am",
          "package",
          "-Dbundle.folder=" + folder);
    }
    return folder.resolve("*").toString();
  }

  private static void maven(Path pom, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of("mvn", "-B", "-q", "-f", pom.toString()));
    command.addAll(List.of(arguments));
    Process maven = new ProcessBuilder(command).redirectErrorStream(true).start();
    byte[] output = maven.getInputStream().readAllBytes();
    if (maven.onExit().join().exitValue() != 0) {
      System.err.writeBytes(output);
      throw new DevException("Maven failed on " + pom + ". Leave the contender out with --only.");
    }
  }
}
