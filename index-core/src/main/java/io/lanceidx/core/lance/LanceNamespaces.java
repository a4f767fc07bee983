package io.lanceidx.core.lance;

import io.lanceidx.core.io.Failures;
import io.lanceidx.core.io.S3Settings;
import io.lanceidx.core.lance.runtime.LanceRuntime;
import io.lanceidx.core.lance.runtime.ServiceConnection;
import io.lanceidx.core.storage.Namespaces;
import io.lanceidx.core.storage.ServiceClient;
import io.lanceidx.core.table.CatalogService;
import io.lanceidx.core.table.TableLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.ListTablesRequest;
import org.lance.namespace.model.RegisterTableRequest;

/** Lance's directory namespace, and its clients for services. */
final class LanceNamespaces implements Namespaces {
  /** It then makes the table of entries if there is none. */
  private static final Map<String, String> WITH_ENTRIES = Map.of("manifest_enabled", "true");

  @Override
  public ServiceClient clientOf(CatalogService service) {
    return new LanceServiceClient(ServiceConnection.to(service));
  }

  @Override
  public void createNamespace(TableLocation root, List<String> id) {
    call(root, WITH_ENTRIES, lance -> lance.createNamespace(new CreateNamespaceRequest().id(id)));
  }

  @Override
  public void declareTable(TableLocation root, List<String> id) {
    call(root, WITH_ENTRIES, lance -> lance.declareTable(new DeclareTableRequest().id(id)));
  }

  @Override
  public void registerTable(TableLocation root, List<String> id, String folder) {
    call(
        root,
        WITH_ENTRIES,
        lance -> lance.registerTable(new RegisterTableRequest().id(id).location(folder)));
  }

  @Override
  public List<String> foldersAtTop(TableLocation root) {
    return List.copyOf(
        call(
            root,
            Map.of("manifest_enabled", "false"),
            lance -> lance.listTables(new ListTablesRequest().id(List.of())).getTables()));
  }

  private static <T> T call(
      TableLocation root, Map<String, String> mode, Function<DirectoryNamespace, T> request) {
    Map<String, String> settings = new HashMap<>(mode);
    settings.put("root", root.uri());
    S3Settings.lanceOptions(root).forEach((name, value) -> settings.put("storage." + name, value));
    BufferAllocator allocator = LanceRuntime.allocator();
    return Failures.call(
        "Can't use the Lance catalog at " + root,
        root,
        () -> {
          try (DirectoryNamespace lance = new DirectoryNamespace()) {
            lance.initialize(settings, allocator);
            return request.apply(lance);
          }
        });
  }
}
