package io.lanceidx.core.history;

import io.lanceidx.core.format.Proto;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What lance-idx notes among the properties of its commits. They last as long as their versions.
 */
public final class CommitNotes {
  private static final String OPERATION = "lance-idx.operation";
  private static final String WRITER = "lance-idx.writer";
  private static final String BATCH = "lance-idx.batch";

  private CommitNotes() {}

  /** For a commit whose operation in Lance does not tell what the user did. */
  public static Map<String, String> ofOperation(String name) {
    return Map.of(OPERATION, name);
  }

  public static Map<String, String> ofBatch(String writer, long number) {
    return Map.of(WRITER, writer, BATCH, String.valueOf(number));
  }

  /** What the commit did, as a word such as {@code append} or {@code merge}. */
  public static String operationOf(Proto.TransactionRecord commit) {
    return commit.getPropertiesOrDefault(
        OPERATION,
        switch (commit.getOperationCase()) {
          case INDEX_CHANGE -> commit.getIndexChange().getAddedCount() > 0 ? "index" : "drop_index";
          case OPERATION_NOT_SET -> "other";
          default -> commit.getOperationCase().name().toLowerCase(Locale.ROOT);
        });
  }

  /** The writer's batch that the commit has landed, if it is one of theirs. */
  public static OptionalLong batchOf(Proto.TransactionRecord commit, String writer) {
    return writer.equals(commit.getPropertiesMap().get(WRITER))
        ? OptionalLong.of(Long.parseLong(commit.getPropertiesOrThrow(BATCH)))
        : OptionalLong.empty();
  }
}
