package io.lanceidx.core.engine;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.storage.Storage;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads lance-core, its Arrow and the code that calls them apart from everything else. They can't
 * be renamed, because the native library finds them by name. So the bundle keeps them in a folder
 * of their own, where only this loader looks, and it looks for them nowhere else. Another
 * lance-core can then share the JVM.
 */
final class StorageLoader extends URLClassLoader {
  private static final String FACTORY = "io.lanceidx.core.lance.LanceStorage";
  private static final String FOLDER = "META-INF/lance-idx/";
  private static final List<String> OWN =
      List.of(
          "io.lanceidx.core.lance.",
          "org.lance.",
          "org.apache.arrow.",
          "com.google.flatbuffers.",
          "io.questdb.");

  static {
    registerAsParallelCapable();
  }

  private StorageLoader(URL folder, ClassLoader parent) {
    super("lance-idx", new URL[] {folder}, parent);
  }

  /** Outside the bundle there is no such folder, and the classes are where Maven has put them. */
  static Storage.Factory factory() {
    ClassLoader ours = StorageLoader.class.getClassLoader();
    String file = FACTORY.replace('.', '/') + ".class";
    URL apart = ours.getResource(FOLDER + file);
    try {
      ClassLoader loader =
          apart == null
              ? ours
              : new StorageLoader(new URL(apart.toString().replace(file, "")), ours);
      return loader
          .loadClass(FACTORY)
          .asSubclass(Storage.Factory.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | MalformedURLException failure) {
      throw new LanceIdxException(
          "Can't load lance-core: the jar of lance-idx is incomplete.", failure);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (OWN.stream().noneMatch(name::startsWith)) {
      return getParent().loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    return findResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return findResources(name);
  }
}
