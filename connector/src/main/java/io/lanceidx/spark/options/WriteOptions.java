package io.lanceidx.spark.options;

import io.lanceidx.core.change.WriterBatch;
import io.lanceidx.core.storage.FileFormat;
import java.util.Map;
import java.util.Optional;

/**
 * How rows and indexes are written.
 *
 * @param format for a new or overwritten table; empty to choose by its columns
 * @param batch present if the write is to land only once
 */
public record WriteOptions(
    int mostRowsPerFile,
    int mostRowsPerSegment,
    Optional<FileFormat> format,
    Optional<WriterBatch> batch) {
  /** A query answers a segment of this size in one go, in a heap of 2 GB. */
  private static final String DEFAULT_ROWS_PER_SEGMENT = String.valueOf(32 << 20);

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
        OptionValues.parse(
            Options.MAX_ROWS_PER_SEGMENT,
            options.getOrDefault(Options.MAX_ROWS_PER_SEGMENT, DEFAULT_ROWS_PER_SEGMENT),
            "a positive number of rows",
            OptionValues::positive),
        Optional.ofNullable(options.get(Options.FILE_FORMAT_VERSION)).map(WriteOptions::format),
        batchOf(options));
  }

  private static Optional<WriterBatch> batchOf(Map<String, String> options) {
    String writer = options.get(Options.WRITER);
    String number = options.get(Options.BATCH);
    if (writer == null && number == null) {
      return Optional.empty();
    }
    if (writer == null
        || writer.isBlank()
        || number == null
        || !number.strip().matches("\\d{1,18}")) {
      throw new IllegalArgumentException(
          "Give both the options 'txnAppId', a name, and 'txnVersion', a whole number from 0 on.");
    }
    return Optional.of(new WriterBatch(writer, Long.parseLong(number.strip())));
  }

  private static FileFormat format(String text) {
    return OptionValues.parse(
        Options.FILE_FORMAT_VERSION,
        text,
        "2.0, 2.1 or 2.2",
        version -> FileFormat.named(version).orElseThrow(IllegalArgumentException::new));
  }
}
