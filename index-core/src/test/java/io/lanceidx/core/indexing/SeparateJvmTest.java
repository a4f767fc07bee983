package io.lanceidx.core.indexing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.testing.TestTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** However its work goes, the child JVM ends and the caller learns why. */
@Timeout(value = 2, unit = TimeUnit.MINUTES)
class SeparateJvmTest {
  private final SeparateJvm patient =
      new SeparateJvm(Map.of("GREETING", "hello"), Duration.ofHours(1));

  @Test
  void passesTheEnvironmentInAndTheFailureOut() {
    SeparateJvm.Work failing =
        () -> {
          throw new LanceIdxException("It says " + System.getenv("GREETING"));
        };
    assertThatThrownBy(() -> patient.run("Can't greet", failing, () -> {}))
        .hasMessage("It says hello");
  }

  @Test
  void namesAnErrorOfTheJvm() {
    SeparateJvm.Work failing =
        () -> {
          throw new NoClassDefFoundError("Missing");
        };
    assertThatThrownBy(() -> patient.run("Can't load", failing, () -> {}))
        .hasMessageContainingAll("Can't load", "NoClassDefFoundError: Missing");
  }

  @Test
  void reportsACrash() {
    assertThatThrownBy(
            () -> patient.run("Can't go on", () -> Runtime.getRuntime().halt(7), () -> {}))
        .hasMessageContaining("Can't go on: its JVM ended with status 7");
  }

  @Test
  void stopsAChildThatDoesNothing() {
    SeparateJvm impatient = new SeparateJvm(Map.of(), Duration.ofSeconds(1));
    assertThatThrownBy(() -> impatient.run("Can't wait", SeparateJvmTest::hang, () -> {}))
        .hasMessageContaining("did no work");
  }

  @Test
  void endsTheChildWhenCancelled() {
    Path folder = TestTables.newPath("pid").getParent();
    String name = folder.toString();
    SeparateJvm.Work stuck =
        () -> {
          Path.of(name, String.valueOf(ProcessHandle.current().pid())).toFile().mkdir();
          hang();
        };
    Runnable cancelOnceStarted =
        () -> {
          if (folder.toFile().list().length > 0) {
            throw new CancellationException();
          }
        };

    assertThatThrownBy(() -> patient.run("Can't wait", stuck, cancelOnceStarted))
        .isInstanceOf(CancellationException.class);

    assertThat(ProcessHandle.of(Long.parseLong(folder.toFile().list()[0]))).isEmpty();
  }

  private static void hang() {
    new Semaphore(0).acquireUninterruptibly();
  }
}
