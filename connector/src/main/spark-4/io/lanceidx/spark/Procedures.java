package io.lanceidx.spark;

import io.lanceidx.spark.catalog.TableNames;
import io.lanceidx.spark.procedure.SystemProcedures;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** What makes the catalog answer {@code CALL}. The build for Spark 3.5 has an empty twin. */
interface Procedures extends ProcedureCatalog {
  TableNames tableNames();

  @Override
  default UnboundProcedure loadProcedure(Identifier procedure) {
    return new SystemProcedures(tableNames()).load(procedure);
  }

  /** For {@code SHOW PROCEDURES}, whichever namespace is the current one. */
  @SuppressWarnings("MissingOverride") // Spark 4.0 does not ask.
  default Identifier[] listProcedures(String[] namespace) {
    return new SystemProcedures(tableNames()).list();
  }
}
