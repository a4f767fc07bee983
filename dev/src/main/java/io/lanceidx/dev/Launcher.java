package io.lanceidx.dev;

/** Runs a command-line tool and ends the JVM, whatever threads Spark or Lance have left. */
public final class Launcher {
  /** The body of a tool. */
  public interface Tool {
    void run() throws Exception;
  }

  private Launcher() {}

  public static void run(Tool tool) {
    int status = 1;
    try {
      tool.run();
      status = 0;
    } catch (DevException e) {
      System.err.println(e.getMessage());
    } catch (Exception | Error e) {
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
    }
    System.exit(status);
  }
}
