package io.lanceidx.spark.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** A tool in a process of its own, which a script drives. */
record ScriptTool(Process process, List<String> formats, List<String> indexKinds)
    implements OtherTool {
  ScriptTool(String interpreter, String script, List<String> formats, List<String> indexKinds)
      throws IOException {
    this(start(interpreter, script), formats, indexKinds);
  }

  private static Process start(String interpreter, String script) throws IOException {
    ProcessBuilder child =
        new ProcessBuilder(interpreter, Path.of("src/test/resources/lifecycle", script).toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    child.environment().put("LANCE_CPU_THREADS", "4"); // With one, a full-text build can deadlock.
    return child.start();
  }

  @Override
  public JsonNode answer(JsonNode request) {
    try {
      process.outputWriter(UTF_8).append(request.toString()).append('\n').flush();
      JsonNode reply =
          JSON.readTree(
              requireNonNull(process.inputReader(UTF_8).readLine(), "The tool has died."));
      if (reply.has("error")) {
        throw new Failure(reply.get("error").asText());
      }
      return reply.get("result");
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
