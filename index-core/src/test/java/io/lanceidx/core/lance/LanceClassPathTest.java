package io.lanceidx.core.lance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lanceidx.core.LanceIdxException;
import io.lanceidx.core.testing.TestTables;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LanceClassPathTest {
  @ParameterizedTest
  @ValueSource(strings = {"org/lance/Dataset.class", "nativelib/linux-x86-64/liblance_jni.so"})
  void namesTheJarOfAnotherLanceCoreThatComesFirst(String resource) throws IOException {
    Path jar = jarWith(resource);
    try (URLClassLoader loader = loaderOf(jar + File.pathSeparator + classPath())) {
      assertThatThrownBy(() -> LanceClassPath.requireOurs(loader))
          .isInstanceOf(LanceIdxException.class)
          .hasMessageContainingAll("Another lance-core", jar.toString(), "Remove that jar");
    }
    try (URLClassLoader loader = loaderOf(classPath() + File.pathSeparator + jar)) {
      assertThatCode(() -> LanceClassPath.requireOurs(loader)).doesNotThrowAnyException();
    }
  }

  private static String classPath() {
    return System.getProperty("java.class.path");
  }

  private static URLClassLoader loaderOf(String classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), null);
  }

  private static Path jarWith(String resource) throws IOException {
    Path jar = TestTables.newPath("lance-spark-bundle.jar");
    try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar))) {
      output.putNextEntry(new ZipEntry(resource));
      output.write("another release".getBytes(UTF_8));
    }
    return jar;
  }
}
