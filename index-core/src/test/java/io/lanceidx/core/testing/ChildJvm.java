package io.lanceidx.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs a main class with this JVM's classes, for work that needs its own environment or may abort.
 *
 * @param output standard output and standard error together
 */
public record ChildJvm(int status, String output) {
  /** The child gets no {@code AWS_*} variable but those that are given. */
  public static ChildJvm run(Class<?> main, Map<String, String> environment, List<String> arguments)
      throws IOException, InterruptedException {
    Path scratch = Files.createDirectory(TestTables.newPath("child"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(argument -> argument.startsWith("--add-opens="))
        .forEach(command::add);
    command.addAll(
        List.of(
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-XX:ErrorFile=" + scratch.resolve("crash.log"),
            "-Djava.io.tmpdir=" + scratch,
            main.getName()));
    command.addAll(arguments);
    Path log = scratch.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    builder.environment().putAll(environment);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process child = builder.start();
    try {
      return new ChildJvm(child.waitFor(), new String(Files.readAllBytes(log), UTF_8));
    } finally {
      child.destroyForcibly().waitFor();
      TestTables.delete(scratch);
    }
  }
}
