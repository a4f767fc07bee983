package io.lanceidx.spark.options;

import io.lanceidx.core.lance.write.FileFormat;
import java.util.Map;
import java.util.Optional;

/**
 * How one save writes.
 *
 * @param format for a new or overwritten table; empty to choose by its columns
 */
public record WriteOptions(int mostRowsPerFile, Optional<FileFormat> format) {
  /** Lance's own default. */
  private static final String DEFAULT_ROWS_PER_FILE = String.valueOf(1 << 20);

  /** Throws for a bad value, naming the option. */
  public static WriteOptions of(Options given) {
    Map<String, String> options = given.effective();
    return new WriteOptions(
        OptionValues.parse(
            Options.MAX_ROWS_PER_FILE,
            options.getOrDefault(Options.MAX_ROWS_PER_FILE, DEFAULT_ROWS_PER_FILE),
            "a positive number of rows",
            OptionValues::positive),
        Optional.ofNullable(options.get(Options.FILE_FORMAT_VERSION)).map(WriteOptions::format));
  }

  private static FileFormat format(String text) {
    return OptionValues.parse(
        Options.FILE_FORMAT_VERSION,
        text,
        "2.0, 2.1 or 2.2",
        version -> FileFormat.named(version).orElseThrow(IllegalArgumentException::new));
  }
}
