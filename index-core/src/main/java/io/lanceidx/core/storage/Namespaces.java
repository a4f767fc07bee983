package io.lanceidx.core.storage;

import io.lanceidx.core.table.CatalogService;
import io.lanceidx.core.table.TableLocation;
import java.util.List;

/**
 * Adds to the entries of a directory namespace, where Lance sees to it that no two get one id, and
 * reaches catalog services.
 */
public interface Namespaces {
  /** It needs no closing. */
  ServiceClient clientOf(CatalogService service);

  void createNamespace(TableLocation root, List<String> id);

  /** Lance chooses the table's folder. */
  void declareTable(TableLocation root, List<String> id);

  void registerTable(TableLocation root, List<String> id, String folder);

  /** The names of the folders {@code NAME.lance} at the top. */
  List<String> foldersAtTop(TableLocation root);
}
