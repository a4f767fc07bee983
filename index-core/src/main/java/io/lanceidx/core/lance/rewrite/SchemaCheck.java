package io.lanceidx.core.lance.rewrite;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.format.Proto;
import io.lanceidx.core.lance.arrow.StoredSchema;
import io.lanceidx.core.lance.runtime.Datasets;
import io.lanceidx.core.lance.write.ColumnDigest;
import io.lanceidx.core.table.RefusedChangeException;
import io.lanceidx.core.table.TableVersion;
import io.lanceidx.core.value.CarriedMetadata;
import io.lanceidx.core.value.StorageHints;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;

/**
 * Shows that a table's fragments still read as they should under a new schema, before it is
 * committed.
 *
 * @param after a manifest with the new schema
 */
record SchemaCheck(TableVersion table, Dataset latest, ManifestFile before, ManifestFile after) {
  private static final int SAMPLED_ROWS = 64;

  /** A packed struct stores its fields in one column, side by side. */
  private static final List<String> PACKED = List.of("packed", "lance-encoding:packed");

  void requireSafe() throws Exception {
    Map<Integer, Proto.SchemaField> kept =
        after.fields().stream().collect(Collectors.toMap(Proto.SchemaField::getId, field -> field));
    Set<Integer> touched = new HashSet<>(kept.keySet());
    for (Proto.SchemaField old : before.fields()) {
      Proto.SchemaField now = kept.get(old.getId());
      if (now != null && !essenceOf(now).equals(essenceOf(old))) {
        throw refusal(
            "Lance would also change the type or the metadata of '%s'. Change it with the tool that made it"
                .formatted(nameOf(old)));
      }
      if (now == null || !now.getName().equals(old.getName())) {
        requireUnnamedElsewhere(old, kept);
        touched.add(old.getParentId());
      } else if (before.childrenOf(old.getId()).stream()
          .allMatch(child -> kept.containsKey(child.getId()))) {
        touched.remove(old.getId());
      } else if (isPacked(old)) {
        throw refusal(
            "'%s' is a packed struct, whose other fields would be misread. Use CREATE OR REPLACE TABLE ... AS SELECT"
                .formatted(nameOf(old)));
      }
    }
    if (!after.content().getSchemaMetadataMap().equals(before.content().getSchemaMetadataMap())) {
      throw refusal("Lance would also change its metadata. Change it with the tool that made it");
    }
    Map<List<List<Integer>>, Proto.FragmentEntry> layouts = new HashMap<>();
    before
        .fragments()
        .values()
        .forEach(
            fragment ->
                layouts.putIfAbsent(
                    fragment.getFilesList().stream()
                        .map(Proto.DataFileEntry::getFieldIdsList)
                        .toList(),
                    fragment));
    layouts.values().forEach(fragment -> requireStoredValues(fragment, kept.keySet()));
    compareSamples(layouts.values(), touched);
  }

  private static Proto.SchemaField essenceOf(Proto.SchemaField field) {
    Proto.SchemaField.Builder essence =
        Proto.SchemaField.newBuilder()
            .setParentId(field.getParentId())
            .setType(field.getType())
            .setNullable(field.getNullable())
            .setInPrimaryKey(field.getInPrimaryKey());
    essence.putAllMetadata(field.getMetadataMap()).removeMetadata(StoredSchema.FIELD_ID);
    if (field.getType().equals("json")) {
      // Lance derives these from the type, and its versions spell them differently.
      essence.removeMetadata(StorageHints.EXTENSION).removeMetadata("ARROW:extension:metadata");
    }
    return essence.build();
  }

  private boolean isPacked(Proto.SchemaField field) {
    return PACKED.stream().anyMatch(field::containsMetadata)
        || before.fields().stream()
            .anyMatch(parent -> parent.getId() == field.getParentId() && isPacked(parent));
  }

  /**
   * Other tools keep rules in the metadata that name columns, such as LanceDB's computed columns
   * and embedding functions.
   */
  private void requireUnnamedElsewhere(
      Proto.SchemaField field, Map<Integer, Proto.SchemaField> kept) {
    if (field.getParentId() >= 0 && !kept.containsKey(field.getParentId())) {
      return;
    }
    if (before.idsWithin(field.getId()).stream()
        .anyMatch(
            id ->
                !kept.containsKey(id)
                    && before.fields().stream()
                        .anyMatch(key -> key.getId() == id && key.getInPrimaryKey()))) {
      throw refusal(
          "'%s' is in its primary key. Use CREATE OR REPLACE TABLE ... AS SELECT"
              .formatted(nameOf(field)));
    }
    Stream.concat(
            Stream.of(before.content().getSchemaMetadataMap()),
            kept.values().stream()
                .filter(other -> other.getId() != field.getId())
                .map(Proto.SchemaField::getMetadataMap))
        .flatMap(metadata -> metadata.entrySet().stream())
        .filter(
            entry ->
                CarriedMetadata.dependsOn(
                    entry.getKey(), entry.getValue().toStringUtf8(), field.getName()))
        .findFirst()
        .ifPresent(
            entry -> {
              throw refusal(
                  "its metadata '%s' names '%s', and would no longer find it. Change it with the tool that wrote that metadata"
                      .formatted(entry.getKey(), nameOf(field)));
            });
  }

  /**
   * Lance takes the number of rows, and whether a struct is NULL, from the values that are stored.
   */
  private void requireStoredValues(Proto.FragmentEntry fragment, Set<Integer> kept) {
    Set<Integer> stored =
        fragment.getFilesList().stream()
            .flatMap(file -> file.getFieldIdsList().stream())
            .collect(Collectors.toSet());
    Set<Integer> parents =
        before.fields().stream().map(Proto.SchemaField::getParentId).collect(Collectors.toSet());
    for (int parent : parents) {
      List<Integer> values =
          before.idsWithin(parent).stream()
              .filter(
                  id ->
                      stored.contains(id)
                          && (!parents.contains(id)
                              || Collections.disjoint(stored, childIdsOf(id))))
              .toList();
      if ((parent < 0 || kept.contains(parent))
          && !values.isEmpty()
          && Collections.disjoint(values, kept)) {
        throw refusal(
            "some of its rows store no other column or field, and could no longer be read. Use CREATE OR REPLACE TABLE ... AS SELECT");
      }
    }
  }

  private Set<Integer> childIdsOf(int id) {
    Set<Integer> ids = before.idsWithin(id);
    ids.remove(id);
    return ids;
  }

  /**
   * Reads the first rows of each fragment both ways: the columns that change, and one that does
   * not.
   */
  private void compareSamples(Collection<Proto.FragmentEntry> fragments, Set<Integer> touched)
      throws Exception {
    Map<Integer, Proto.SchemaField> oldColumns =
        before.childrenOf(-1).stream()
            .collect(Collectors.toMap(Proto.SchemaField::getId, field -> field));
    List<Proto.SchemaField> readable =
        after.childrenOf(-1).stream()
            .filter(column -> isReadable(oldColumns.getOrDefault(column.getId(), column).getName()))
            .toList();
    Set<Integer> ids =
        after.fields().stream().map(Proto.SchemaField::getId).collect(Collectors.toSet());
    Proto.TableManifest.Builder preview =
        before.standalone().clearFields().addAllFields(after.fields()).clearFragments();
    for (Proto.FragmentEntry fragment :
        fragments.stream().sorted(Comparator.comparingLong(Proto.FragmentEntry::getId)).toList()) {
      preview.addFragments(
          fragment.toBuilder()
              .clearFiles()
              .addAllFiles(
                  fragment.getFilesList().stream()
                      .filter(file -> !Collections.disjoint(ids, file.getFieldIdsList()))
                      .toList()));
    }
    try (Dataset changed = Datasets.openAs(table.location(), preview.build().toByteArray())) {
      for (Proto.SchemaField column : readable) {
        if (column.equals(readable.get(0))
            || !Collections.disjoint(touched, after.idsWithin(column.getId()))) {
          for (Proto.FragmentEntry fragment : fragments) {
            compare(changed, (int) fragment.getId(), oldColumns.get(column.getId()), column, ids);
          }
        }
      }
    }
  }

  private boolean isReadable(String column) {
    return !column.isEmpty()
        && !column.contains("`")
        && !table.spoiledColumns().containsKey(column);
  }

  private void compare(
      Dataset changed,
      int fragment,
      Proto.@Nullable SchemaField old,
      Proto.SchemaField column,
      Set<Integer> kept)
      throws Exception {
    ColumnDigest expected = new ColumnDigest();
    ColumnDigest found = new ColumnDigest();
    AtomicBoolean allNull = new AtomicBoolean(true);
    WholeRows.scan(
        changed,
        fragment,
        WholeRows.only(List.of(column.getName())).limit(SAMPLED_ROWS),
        (batch, dictionaries) -> {
          found.add(batch.getVector(0), dictionaries);
          allNull.compareAndSet(true, batch.getVector(0).getNullCount() == batch.getRowCount());
        });
    if (old != null) {
      WholeRows.scan(
          latest,
          fragment,
          WholeRows.only(List.of(old.getName())).limit(SAMPLED_ROWS),
          (batch, dictionaries) -> {
            Set<FieldVector> dropped = Collections.newSetFromMap(new IdentityHashMap<>());
            collectDropped(batch.getVector(0), old.getId(), kept, dropped);
            expected.add(batch.getVector(0), dictionaries, field -> !dropped.contains(field));
          });
    }
    if (old == null ? !allNull.get() : !found.matches(expected)) {
      throw refusal(
          "column '%s' would not read as it should. Use CREATE OR REPLACE TABLE ... AS SELECT"
              .formatted(column.getName()));
    }
  }

  private void collectDropped(
      FieldVector vector, int id, Set<Integer> kept, Set<FieldVector> dropped) {
    for (Proto.SchemaField field : before.childrenOf(id)) {
      for (FieldVector child : vector.getChildrenFromFields()) {
        if (child.getName().equals(field.getName()) && !kept.contains(field.getId())) {
          dropped.add(child);
        } else if (child.getName().equals(field.getName())) {
          collectDropped(child, field.getId(), kept, dropped);
        }
      }
    }
  }

  private String nameOf(Proto.SchemaField field) {
    return String.join(".", before.pathOf(field));
  }

  private LanceIdxException refusal(String reason) {
    return new RefusedChangeException(table.location(), reason);
  }
}
