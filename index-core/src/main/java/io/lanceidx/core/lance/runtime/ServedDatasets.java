package io.lanceidx.core.lance.runtime;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.table.Registration;
import io.lanceidx.core.table.TableLocation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Session;
import org.lance.WriteFragmentBuilder;
import org.lance.namespace.LanceNamespace;

/**
 * Gives lance-core the catalog service of a table, so that a long scan or write renews its
 * credentials, and managed versions are asked for. Only the REST client will do: Lance calls any
 * other from a native thread, which can't see its classes.
 */
public final class ServedDatasets {
  private ServedDatasets() {}

  /** The table's entry, if lance-core is to ask the service by itself. */
  static Optional<Registration> entryOf(TableLocation table) {
    Registration entry = table.registration();
    if (entry != null && table.isManaged() && !entry.service().isRest()) {
      throw new LanceIdxException(
          "Can't read Lance table %s: its catalog service manages its versions, which lance-idx follows only with impl = rest."
              .formatted(table));
    }
    return Optional.ofNullable(entry)
        .filter(any -> any.service().isRest() && (table.isManaged() || table.credentialsExpire()));
  }

  /** Whether a dataset stays usable for as long as it is open. */
  static boolean lasts(TableLocation table) {
    Registration entry = table.registration();
    return entry == null || entry.service().isRest();
  }

  public static WriteFragmentBuilder renewing(TableLocation table, WriteFragmentBuilder write) {
    return entryOf(table)
        .map(
            entry ->
                write
                    .namespaceClient(ServiceConnection.to(entry.service()).client())
                    .tableId(entry.id()))
        .orElse(write);
  }

  /**
   * The public way would ask the service for the table's place once more, and could open another
   * table.
   */
  static Dataset open(TableLocation table, Registration entry, ReadOptions options) {
    return ServiceConnection.to(entry.service())
        .ask(
            "open Lance table " + table,
            Set.of(),
            client -> {
              try {
                Method open =
                    Dataset.class.getDeclaredMethod(
                        "open",
                        BufferAllocator.class,
                        boolean.class,
                        String.class,
                        ReadOptions.class,
                        Map.class,
                        Session.class,
                        LanceNamespace.class,
                        List.class,
                        boolean.class);
                open.setAccessible(true);
                return (Dataset)
                    open.invoke(
                        null,
                        LanceRuntime.allocator(),
                        false,
                        table.uri(),
                        options,
                        Map.of(),
                        null,
                        client,
                        entry.id(),
                        table.isManaged());
              } catch (InvocationTargetException failure) {
                throw new LanceIdxException(table.redact(String.valueOf(failure.getCause())));
              } catch (ReflectiveOperationException otherLanceCore) {
                throw new LinkageError("lance-core has changed.", otherLanceCore);
              }
            })
        .orElseThrow();
  }
}
