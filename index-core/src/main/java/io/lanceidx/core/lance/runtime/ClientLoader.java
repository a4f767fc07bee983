package io.lanceidx.core.lance.runtime;

import io.lanceidx.core.LanceIdxException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lance.namespace.LanceNamespace;

/**
 * Loads a user's client for a catalog service. In the bundle, Lance's namespace interface is hidden
 * from the loader that has the user's jars. So this one defines the client's package again, beneath
 * the loader that has the interface.
 */
final class ClientLoader extends ClassLoader {
  private final ClassLoader users;
  private final String clientPackage;

  private ClientLoader(ClassLoader users, String clientPackage) {
    super("lance-idx-client", LanceNamespace.class.getClassLoader());
    this.users = users;
    this.clientPackage = clientPackage;
  }

  static LanceNamespace newClient(String name) {
    ClassLoader users =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), ClientLoader.class.getClassLoader());
    try {
      return new ClientLoader(users, name.substring(0, name.lastIndexOf('.') + 1))
          .loadClass(name)
          .asSubclass(LanceNamespace.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | ClassCastException | LinkageError unusable) {
      throw new LanceIdxException(
          "A catalog's 'impl' must be dir, rest, or a class on the class path that implements org.lance.namespace.LanceNamespace. '%s' can't be used: %s"
              .formatted(name, unusable));
    }
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    boolean isClients =
        !name.startsWith("org.lance.")
            && (clientPackage.isEmpty() ? !name.contains(".") : name.startsWith(clientPackage));
    return isClients ? findClass(name) : super.loadClass(name, resolve);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream file = users.getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = file.readAllBytes();
      return defineClass(name, code, 0, code.length);
    } catch (IOException unreadable) {
      throw new ClassNotFoundException(name, unreadable);
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    return users.getResource(name);
  }
}
