package io.lanceidx.core.table;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** A table's entry in a catalog service that vends its storage options or manages its versions. */
public interface Registration extends Serializable {
  /** The vended option that says when the others stop working, in milliseconds since 1970. */
  String EXPIRY = "expires_at_millis";

  CatalogService service();

  /** The table's namespace, and then its name. */
  List<String> id();

  /** Where the service said that the table lies. */
  String uri();

  /** Whether the service, and not the table's folder, says which versions there are. */
  boolean managesVersions();

  /** The options that the service hands out now. Asks it again well before they expire. */
  Map<String, String> vendedOptions();

  /** The text without the secrets of the service's settings, or any that it has lately vended. */
  String redact(String text);
}
