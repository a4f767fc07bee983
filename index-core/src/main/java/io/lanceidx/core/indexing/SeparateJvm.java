package io.lanceidx.core.indexing;

import io.lanceidx.core.LanceIdxException;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Runs native work in a child JVM with this one's classes. Unlike a thread inside native code, a
 * process can have its own environment, and can be ended when it is cancelled or stuck.
 *
 * @param mostIdle a child that uses almost no processor time for this long is taken to be stuck
 */
public record SeparateJvm(Map<String, String> environment, Duration mostIdle) {
  private static final String FAILURE_FILE = "failure";
  private static final int POLL_MILLIS = 100;

  /** An idle JVM's own threads use well under one part in this many of a processor. */
  private static final int IDLE_SHARE = 50;

  /**
   * It travels through the child's standard input, so its secrets reach no file or command line.
   */
  public interface Work extends Runnable, Serializable {}

  /**
   * Throws a {@link LanceIdxException} that starts with {@code failed} unless the work succeeds.
   */
  public void run(String failed, Work work, Runnable checkCancelled) {
    try {
      Path folder = Files.createTempDirectory("lance-idx");
      Process child = start(folder);
      try (ObjectOutputStream input = new ObjectOutputStream(child.getOutputStream())) {
        input.writeUTF(failed);
        input.writeObject(work);
        input.flush();
        await(child, failed, checkCancelled);
        Path failure = folder.resolve(FAILURE_FILE);
        if (child.exitValue() != 0) {
          throw new LanceIdxException(
              Files.exists(failure)
                  ? Files.readString(failure)
                  : "%s: its JVM ended with status %d.".formatted(failed, child.exitValue()));
        }
      } finally {
        child.destroyForcibly().onExit().join();
        try (Stream<Path> files = Files.walk(folder)) {
          files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
      }
    } catch (IOException error) {
      throw new LanceIdxException(failed + ": " + error, error);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException(failed + ": it was interrupted.");
    }
  }

  private Process start(Path folder) throws IOException {
    ProcessBuilder child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                SeparateJvm.class.getName())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    child.environment().putAll(environment);
    child.environment().put("CLASSPATH", classPath());
    return child.start();
  }

  /** Spark loads the jars of {@code --jars} with a loader of its own. */
  private static String classPath() {
    List<String> entries = new ArrayList<>(List.of(System.getProperty("java.class.path")));
    for (ClassLoader loader = SeparateJvm.class.getClassLoader();
        loader != null;
        loader = loader.getParent()) {
      if (loader instanceof URLClassLoader jars) {
        Arrays.stream(jars.getURLs())
            .filter(url -> url.getProtocol().equals("file"))
            .forEach(url -> entries.add(0, URI.create(url.toString()).getPath()));
      }
    }
    return String.join(File.pathSeparator, entries);
  }

  private void await(Process child, String failed, Runnable checkCancelled)
      throws InterruptedException {
    Duration used = Duration.ZERO;
    long since = System.nanoTime();
    while (!child.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
      checkCancelled.run();
      if (System.nanoTime() - since > mostIdle.toNanos()) {
        Duration total = child.info().totalCpuDuration().orElse(used.plus(mostIdle));
        if (total.minus(used).compareTo(mostIdle.dividedBy(IDLE_SHARE)) < 0) {
          throw new LanceIdxException(
              "%s: Lance did no work for %d seconds, and was stopped. Use the tool that made the index."
                  .formatted(failed, mostIdle.toSeconds()));
        }
        used = total;
        since = System.nanoTime();
      }
    }
  }

  /** The child. Its input stays open for as long as the parent waits for it. */
  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    ObjectInputStream input = new ObjectInputStream(System.in);
    String failed = input.readUTF();
    Work work = (Work) input.readObject();
    Thread orphanWatch = new Thread(SeparateJvm::haltAtEndOfInput);
    orphanWatch.setDaemon(true);
    orphanWatch.start();
    try {
      work.run();
    } catch (RuntimeException | Error error) {
      Files.writeString(
          Path.of(System.getProperty("java.io.tmpdir"), FAILURE_FILE),
          error instanceof LanceIdxException ? error.getMessage() : failed + ": " + error);
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void haltAtEndOfInput() {
    try {
      System.in.readAllBytes();
    } catch (IOException closed) {
      // A broken pipe also means that the parent has stopped waiting.
    }
    Runtime.getRuntime().halt(1);
  }
}
