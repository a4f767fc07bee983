package io.lanceidx.spark.procedure;

import io.lanceidx.spark.LanceIdxCatalog;
import java.util.List;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** The catalog on Spark 4, where it also answers {@code CALL `lance-idx`.system.NAME(...)}. */
public final class LanceIdxProcedureCatalog extends LanceIdxCatalog implements ProcedureCatalog {
  private static final String NAMESPACE = "system";

  @Override
  public UnboundProcedure loadProcedure(Identifier identifier) {
    return procedures().stream()
        .filter(
            procedure ->
                isSystem(identifier.namespace())
                    && procedure.name().equalsIgnoreCase(identifier.name()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Catalog %s has no procedure %s. Its procedures are %s."
                        .formatted(name(), identifier, List.of(listProcedures(new String[0])))));
  }

  /** For {@code SHOW PROCEDURES}, in the {@code system} namespace or in none. */
  @SuppressWarnings("MissingOverride") // Spark 4.0 does not ask.
  public Identifier[] listProcedures(String[] namespace) {
    return procedures().stream()
        .filter(procedure -> namespace.length == 0 || isSystem(namespace))
        .map(procedure -> Identifier.of(new String[] {NAMESPACE}, procedure.name()))
        .toArray(Identifier[]::new);
  }

  private List<IndexProcedure> procedures() {
    return List.of(
        new CreateIndexProcedure(options()),
        new RefreshIndexesProcedure(options()),
        new DropIndexProcedure(options()),
        new DescribeIndexesProcedure(options()),
        new VerifyIndexesProcedure(options()),
        new HistoryProcedure(options()));
  }

  private static boolean isSystem(String[] namespace) {
    return namespace.length == 1 && namespace[0].equalsIgnoreCase(NAMESPACE);
  }
}
