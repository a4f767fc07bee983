package io.lanceidx.spark.rule.beside;

import io.lanceidx.core.Outcome;
import io.lanceidx.core.catalog.ServedTable;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.table.CatalogService;
import io.lanceidx.core.table.Registration;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.VersionSelector;
import io.lanceidx.spark.options.Options;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * What a scan of lance-spark would read. Its releases merge a table's options with a read's in
 * different ways, so this looks at the result, inside the scan's builder. Each field there must be
 * known, or else unset.
 */
record LanceSparkRead(TableLocation location, VersionSelector selector) {
  private static final Set<String> TABLE_CLASSES =
      Set.of("org.lance.spark.LanceDataset", "org.lance.spark.LancePositionDeltaDataset");

  /** The fields of its read options that are followed here, or that can't change the rows. */
  private static final Set<String> KNOWN_FIELDS =
      Set.of(
          "datasetUri",
          "version",
          "storageOptions",
          "tableId",
          "namespace",
          "catalogName",
          "dbPath",
          "datasetName",
          "pushDownFilters",
          "topNPushDown",
          "useScalarIndex",
          "executorCredentialRefresh",
          "blockSize",
          "batchSize",
          "indexCacheSize",
          "metadataCacheSize");

  /** The options that set those fields, in lower case. */
  private static final Set<String> KNOWN_OPTIONS =
      Set.of(
          "path",
          "version",
          "catalog",
          "pushdownfilters",
          "topn_push_down",
          "use_scalar_index",
          "executor_credential_refresh",
          "block_size",
          "batch_size",
          "index_cache_size",
          "metadata_cache_size");

  static boolean isTheirs(Table table) {
    return TABLE_CLASSES.contains(table.getClass().getName());
  }

  static Outcome<LanceSparkRead> of(SupportsRead table, CaseInsensitiveStringMap options) {
    Optional<String> strange =
        options.keySet().stream()
            .filter(name -> !KNOWN_OPTIONS.contains(name) && !Options.isOfStore(name))
            .findFirst();
    if (strange.isPresent()) {
      return Outcome.declined("the option '%s' may choose rows".formatted(strange.get()));
    }
    try {
      Fields read =
          Fields.of(Fields.of(table.newScanBuilder(options)).require("readOptions", Object.class));
      Optional<String> set = read.firstSetBesides(KNOWN_FIELDS);
      return set.isPresent()
          ? Outcome.declined("its setting '%s' may choose rows".formatted(set.get()))
          : of(Fields.of(table), read);
    } catch (ReflectiveOperationException unknown) {
      return Outcome.declined("this version of lance-spark is not known");
    }
  }

  private static Outcome<LanceSparkRead> of(Fields table, Fields read) throws NoSuchFieldException {
    // A release without this field has another for the version, which is unset by now.
    VersionSelector selector =
        read.values().get("version") == null
            ? VersionSelector.LATEST
            : new VersionSelector.Numbered(read.require("version", Number.class).longValue());
    String uri = read.require("datasetUri", String.class);
    if (!uri.matches("(/|file:///|(s3|gs|az)://)[^?#%]*")) {
      return Outcome.declined("Lance may read its path in another way");
    }
    Map<String, String> storage = read.settings("storageOptions");
    storage.keySet().removeAll(KNOWN_OPTIONS);
    Map<String, String> vended = table.settings("initialStorageOptions");
    boolean managed = table.require("managedVersioning", Boolean.class);
    if (!managed && !vended.containsKey(Registration.EXPIRY)) {
      return Outcome.accepted(new LanceSparkRead(locationOf(uri, storage, vended), selector));
    }
    if (!table.get("namespaceImpl", String.class).equals(Optional.of(CatalogService.REST))) {
      return Outcome.declined(
          "its catalog manages its versions or renews its credentials, and is no REST service");
    }
    if (Boolean.FALSE.equals(read.values().get("executorCredentialRefresh"))) {
      return Outcome.declined("executors may not ask its catalog for credentials");
    }
    CatalogService service =
        new CatalogService(CatalogService.REST, table.settings("namespaceProperties"));
    List<?> id = read.require("tableId", List.class);
    TableLocation location = locationOf(uri, storage, Map.of());
    return Outcome.accepted(
        new LanceSparkRead(
            location.registeredAs(
                new ServedTable(
                    service, id.stream().map(String::valueOf).toList(), location.uri(), managed)),
            selector));
  }

  private static TableLocation locationOf(
      String uri, Map<String, String> storage, Map<String, String> vended) {
    return TableLocation.parse(
        uri, S3Settings.overridden(TableLocation.parse(uri, storage), vended));
  }
}
