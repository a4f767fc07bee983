package io.lanceidx.core.change;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.table.TableLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sets a table's properties, and the comments of its columns and fields by their paths. An empty
 * value removes one.
 */
public record DescribeTable(
    TableLocation table,
    Map<String, Optional<String>> properties,
    Map<List<String>, Optional<String>> comments)
    implements Change {
  @Override
  public Operation planOn(Head latest) {
    ManifestFile manifest = latest.requireSafe();
    Map<Integer, Optional<String>> byId = new HashMap<>();
    comments.forEach(
        (path, comment) ->
            byId.put(
                manifest.fields().stream()
                    .filter(
                        field ->
                            field.getName().equals(path.get(path.size() - 1))
                                && manifest.pathOf(field).equals(path))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            latest.refusal(
                                "it has no column '%s' that can have a comment"
                                    .formatted(String.join(".", path))))
                    .getId(),
                comment));
    return new Operation.Describe(properties, byId);
  }
}
