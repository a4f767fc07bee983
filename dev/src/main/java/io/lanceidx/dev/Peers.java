package io.lanceidx.dev;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The jars that only a benchmark needs. Each set has a POM in dev/peers, and is resolved on first
 * use.
 */
public final class Peers {
  private Peers() {}

  public static String classPath(String name) throws IOException {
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
      if (maven.onExit().join().exitValue() != 0) {
        System.err.writeBytes(output);
        throw new DevException("Maven could not resolve " + pom + ". Leave it out with --only.");
      }
    }
    return Files.readString(file).strip();
  }
}
