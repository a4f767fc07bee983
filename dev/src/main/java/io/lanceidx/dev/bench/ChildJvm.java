package io.lanceidx.dev.bench;

import io.lanceidx.dev.DevException;
import io.lanceidx.dev.Folders;
import io.lanceidx.dev.Launcher;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A fresh JVM that does one job and ends.
 *
 * @param purpose names the job if it fails
 */
public record ChildJvm(
    String purpose, String classPath, List<String> options, Map<String, String> environment) {
  /** On two cores Lance computes on one thread unless it is told otherwise. */
  static final Map<String, String> TWO_LANCE_THREADS = Map.of("LANCE_CPU_THREADS", "2");

  /** Work that can be sent to another JVM. */
  interface Job<T extends Serializable> extends Serializable {
    T call() throws Exception;
  }

  /** The child's side: replaces the job in the given file with its result. */
  public static void main(String[] arguments) {
    Path file = Path.of(arguments[0]);
    Launcher.run(
        () -> {
          Job<?> job = ObjectFile.read(file, Job.class);
          ObjectFile.write(file, job.call());
        });
  }

  <T extends Serializable> T call(Job<T> job, Class<T> result)
      throws IOException, InterruptedException {
    Path file = Files.createTempFile("lance-idx-bench", ".job");
    try {
      ObjectFile.write(file, job);
      int status = run(file);
      if (status != 0) {
        throw new DevException(purpose + " failed with exit code " + status + "; see above.");
      }
      return ObjectFile.read(file, result);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private int run(Path file) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + Folders.target().resolve("jvm.args"));
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, ChildJvm.class.getName(), file.toString()));
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    builder.environment().putAll(environment);
    Process child = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
    return child.waitFor();
  }
}
