package io.lanceidx.spark.compat;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;

/**
 * Spark's own catalog stores a copy of a table's columns, and hands it to the source just as {@code
 * spark.read.schema(...)} would. A Lance table has the true columns, so the two callers must be
 * told apart, and only the call stack does that.
 */
public enum SessionCatalogCall {
  LOAD("loadTable"),
  CREATE("createTable");

  private static final int MOST_FRAMES = 13;

  private final String method;

  SessionCatalogCall(String method) {
    this.method = method;
  }

  /** Empty unless it is Spark's catalog that has called the source. */
  public static Optional<SessionCatalogCall> current() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(MOST_FRAMES)
                    .filter(frame -> frame.getClassName().equals(V2SessionCatalog.class.getName()))
                    .flatMap(
                        frame ->
                            Arrays.stream(values())
                                .filter(call -> frame.getMethodName().contains(call.method)))
                    .findFirst());
  }

  /** The catalog of Spark 3.5 never asks a source for a table. */
  static boolean canBeSeen() {
    Set<String> methods =
        Arrays.stream(V2SessionCatalog.class.getMethods())
            .map(Method::getName)
            .collect(Collectors.toSet());
    return !org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.")
        && Arrays.stream(values()).allMatch(call -> methods.contains(call.method));
  }
}
