package io.lanceidx.dev.corpus;

import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;

/** The paths of a Lance table and of its live rows as Parquet, a file or a folder of them. */
public record Twins(String lance, String parquet) implements Serializable {
  static Twins in(Path folder, String name) {
    return new Twins(
        folder.resolve(name + ".lance").toString(), folder.resolve(name + ".parquet").toString());
  }

  /** Writers move a table into place when it is whole, so one that exists is complete. */
  public boolean exist() {
    return Files.exists(Path.of(lance)) && Files.exists(Path.of(parquet));
  }
}
