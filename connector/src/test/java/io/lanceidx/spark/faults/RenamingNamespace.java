package io.lanceidx.spark.faults;

import io.lanceidx.core.catalog.Catalog;
import java.net.URI;
import java.nio.file.Path;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.DeregisterTableRequest;
import org.lance.namespace.model.RegisterTableRequest;
import org.lance.namespace.model.RenameTableRequest;
import org.lance.namespace.model.RenameTableResponse;

/** A user's own client: Lance's directory namespace, which has learnt to rename. */
public final class RenamingNamespace extends DirectoryNamespace {
  @Override
  public RenameTableResponse renameTable(RenameTableRequest request) {
    String location =
        deregisterTable(new DeregisterTableRequest().id(request.getId())).getLocation();
    registerTable(
        new RegisterTableRequest()
            .id(Catalog.idOf(request.getNewNamespaceId(), request.getNewTableName()))
            .location(Path.of(URI.create(location)).getFileName().toString()));
    return new RenameTableResponse();
  }
}
