package io.lanceidx.dev.report;

import io.lanceidx.dev.TextTable;
import io.lanceidx.dev.engine.Contender;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The README's chart: for each workload, a bar for each contender's warm time, fastest first. */
public final class Chart {
  private static final int WIDTH = 720;
  private static final int BARS_LEFT = 190;
  private static final int LONGEST_BAR = 440;
  private static final int TOP = 36;
  private static final int ROW = 24;

  private Chart() {}

  /** The chart as SVG. Each workload has a scale of its own. */
  public static String svg(List<Results> workloads) {
    ToDoubleFunction<Run> mean = run -> run.geometricMean(Measurement.Phase.WARM);
    StringBuilder panels = new StringBuilder();
    int top = TOP;
    for (Results results : workloads) {
      String title = results.title().replace("&", "&amp;").replace("<", "&lt;");
      panels.append("<text x=\"16\" y=\"" + (top + ROW) + "\" font-weight=\"bold\">");
      panels.append(title).append("</text>\n");
      top += ROW + 10;
      double slowest = results.runs().stream().mapToDouble(mean).max().orElse(1);
      for (Run run : results.runs().stream().sorted(Comparator.comparingDouble(mean)).toList()) {
        panels.append(bar(run.contender(), mean.applyAsDouble(run), slowest, top));
        top += ROW;
      }
    }
    return String.format(
        Locale.ROOT,
        """
      <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
      role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2328">
      <title>Warm times of lance-idx and its peers</title>
      <rect width="%1$d" height="%2$d" rx="6" fill="#ffffff"/>
      <text x="16" y="26" fill="#59636e">Geometric mean of warm medians on two cores. \
      Shorter is faster. Each workload has its own scale.</text>
      %3$s</svg>
      """,
        WIDTH,
        top + 10,
        panels);
  }

  private static String bar(Contender contender, double millis, double slowest, int top) {
    int length = (int) Math.max(1, Math.round(LONGEST_BAR * millis / slowest));
    return String.format(
        Locale.ROOT,
        """
      <text x="%1$d" y="%2$d" text-anchor="end">%3$s</text>
      <rect x="%4$d" y="%5$d" width="%6$d" height="20" fill="%7$s"/>
      <text x="%8$d" y="%2$d">%9$s ms</text>
      """,
        BARS_LEFT - 10,
        top + 15,
        contender.title(),
        BARS_LEFT,
        top,
        length,
        contender.isPeer() ? "#9aa4ae" : "#0969da",
        BARS_LEFT + length + 8,
        TextTable.number(millis));
  }
}
