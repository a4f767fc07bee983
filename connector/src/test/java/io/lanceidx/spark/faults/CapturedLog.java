package io.lanceidx.spark.faults;

import java.io.StringWriter;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;

/** Diverts what a logger and those below it say, until it is closed. */
final class CapturedLog implements AutoCloseable {
  private final LoggerContext context = LoggerContext.getContext(false);
  private final StringWriter text = new StringWriter();
  private final String logger;
  private final LoggerConfig previous;

  CapturedLog(String logger, Level level) {
    this.logger = logger;
    this.previous = context.getConfiguration().getLoggers().get(logger);
    WriterAppender appender = WriterAppender.createAppender(null, null, text, logger, false, true);
    appender.start();
    LoggerConfig diverted = new LoggerConfig(logger, level, false);
    diverted.addAppender(appender, level, null);
    install(diverted);
  }

  static CapturedLog ofWarnings() {
    return new CapturedLog("io.lanceidx", Level.WARN);
  }

  List<String> lines() {
    return text.toString().lines().toList();
  }

  private void install(LoggerConfig config) {
    context.getConfiguration().removeLogger(logger);
    if (config != null) {
      context.getConfiguration().addLogger(logger, config);
    }
    context.updateLoggers();
  }

  @Override
  public void close() {
    install(previous);
  }
}
