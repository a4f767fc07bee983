package io.lanceidx.core.lance;

import static java.util.Objects.requireNonNullElse;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.lance.runtime.ServiceConnection;
import io.lanceidx.core.storage.ServiceClient;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.lance.namespace.errors.ErrorCode;
import org.lance.namespace.errors.NamespaceNotFoundException;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DeregisterTableRequest;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DropNamespaceRequest;
import org.lance.namespace.model.DropTableRequest;
import org.lance.namespace.model.ListNamespacesRequest;
import org.lance.namespace.model.ListTablesRequest;
import org.lance.namespace.model.NamespaceExistsRequest;
import org.lance.namespace.model.RenameTableRequest;

/** A catalog service, asked through Lance's namespace interface. */
record LanceServiceClient(ServiceConnection service) implements ServiceClient {
  private record Page(Collection<String> names, @Nullable String next) {}

  @Override
  public Optional<Entry> describe(List<String> table) {
    return service
        .ask(
            "find table " + nameOf(table),
            Set.of(ErrorCode.TABLE_NOT_FOUND, ErrorCode.NAMESPACE_NOT_FOUND),
            lance ->
                lance.describeTable(new DescribeTableRequest().id(table).vendCredentials(true)))
        .map(
            reply ->
                entry(
                    table,
                    reply.getLocation(),
                    reply.getStorageOptions(),
                    reply.getManagedVersioning()));
  }

  @Override
  public Optional<Entry> declare(List<String> table) {
    return service
        .change(
            "make table " + nameOf(table),
            Set.of(ErrorCode.TABLE_ALREADY_EXISTS),
            lance -> lance.declareTable(new DeclareTableRequest().id(table).vendCredentials(true)))
        .map(
            reply ->
                entry(
                    table,
                    reply.getLocation(),
                    reply.getStorageOptions(),
                    reply.getManagedVersioning()));
  }

  @Override
  public void drop(List<String> table) {
    service.change(
        "drop table " + nameOf(table),
        Set.of(ErrorCode.TABLE_NOT_FOUND),
        lance -> lance.dropTable(new DropTableRequest().id(table)));
  }

  @Override
  public void deregister(List<String> table) {
    service.change(
        "give up the name " + nameOf(table),
        Set.of(ErrorCode.TABLE_NOT_FOUND),
        lance -> lance.deregisterTable(new DeregisterTableRequest().id(table)));
  }

  @Override
  public void rename(List<String> table, List<String> newId) {
    int last = newId.size() - 1;
    RenameTableRequest request =
        new RenameTableRequest()
            .id(table)
            .newNamespaceId(newId.subList(0, last))
            .newTableName(newId.get(last));
    service.change("rename table " + nameOf(table), Set.of(), lance -> lance.renameTable(request));
  }

  @Override
  public List<String> tables(List<String> namespace, Declared declared) {
    return allPages(
        token ->
            service
                .ask(
                    "list the tables of " + nameOf(namespace),
                    Set.of(),
                    lance ->
                        lance.listTables(
                            new ListTablesRequest()
                                .id(namespace)
                                .pageToken(token)
                                .includeDeclared(declared == Declared.LISTED)))
                .map(reply -> new Page(reply.getTables(), reply.getPageToken())));
  }

  @Override
  public List<String> namespaces(List<String> parent) {
    return allPages(
        token ->
            service
                .ask(
                    "list the namespaces of " + nameOf(parent),
                    Set.of(ErrorCode.UNSUPPORTED, ErrorCode.NAMESPACE_NOT_FOUND),
                    lance ->
                        lance.listNamespaces(
                            new ListNamespacesRequest().id(parent).pageToken(token)))
                .map(reply -> new Page(reply.getNamespaces(), reply.getPageToken())));
  }

  @Override
  public boolean hasNamespace(List<String> namespace) {
    int last = namespace.size() - 1;
    return service
        .ask(
            "find namespace " + nameOf(namespace),
            Set.of(ErrorCode.UNSUPPORTED),
            lance -> {
              try {
                lance.namespaceExists(new NamespaceExistsRequest().id(namespace));
                return true;
              } catch (NamespaceNotFoundException absent) {
                return false;
              }
            })
        .orElseGet(() -> namespaces(namespace.subList(0, last)).contains(namespace.get(last)));
  }

  @Override
  public void createNamespace(List<String> namespace) {
    service.change(
        "make namespace " + nameOf(namespace),
        Set.of(),
        lance -> lance.createNamespace(new CreateNamespaceRequest().id(namespace)));
  }

  @Override
  public boolean dropNamespace(List<String> namespace) {
    return service
        .change(
            "drop namespace " + nameOf(namespace),
            Set.of(ErrorCode.NAMESPACE_NOT_EMPTY),
            lance ->
                lance.dropNamespace(new DropNamespaceRequest().id(namespace).behavior("Restrict")))
        .isPresent();
  }

  private List<String> allPages(Function<@Nullable String, Optional<Page>> pageAt) {
    Set<String> names = new TreeSet<>();
    Set<String> tokens = new HashSet<>();
    String token = null;
    do {
      Page page = pageAt.apply(token).orElse(new Page(List.of(), null));
      names.addAll(page.names());
      token = requireNonNullElse(page.next(), "");
      if (!tokens.add(token)) {
        throw new LanceIdxException(
            "The catalog service %s gives one page of a list again and again.".formatted(service));
      }
    } while (!token.isEmpty());
    return List.copyOf(names);
  }

  private Entry entry(
      List<String> table,
      @Nullable String location,
      @Nullable Map<String, String> options,
      @Nullable Boolean managed) {
    if (location == null || location.isBlank()) {
      throw new LanceIdxException(
          "The catalog service %s does not say where table %s lies."
              .formatted(service, nameOf(table)));
    }
    Map<String, String> vended = new HashMap<>();
    if (options != null) {
      options.forEach((name, value) -> vended.put(name.toLowerCase(Locale.ROOT), value));
    }
    return new Entry(location, Map.copyOf(vended), Boolean.TRUE.equals(managed));
  }

  private static String nameOf(List<String> id) {
    return id.isEmpty() ? "the top" : "'" + String.join(".", id) + "'";
  }
}
