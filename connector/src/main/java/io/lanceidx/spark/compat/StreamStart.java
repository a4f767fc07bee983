package io.lanceidx.spark.compat;

/**
 * {@code writeStream.toTable} has a catalog make its table before anything has checked the stream.
 * Only the call stack tells it from a {@code CREATE TABLE}.
 */
public final class StreamStart {
  private StreamStart() {}

  public static boolean isCaller() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getMethodName().equals("toTable")
                            && frame
                                .getClassName()
                                .matches("org\\.apache\\.spark\\..*\\.DataStreamWriter")));
  }
}
