package io.lanceidx.core.cost;

/**
 * What one way of reading a column costs.
 *
 * @param coldNanos the first time in a JVM
 * @param warmNanos each later time; as much as the first if {@code cachedBytes} don't fit the cache
 * @param cachedBytes what it keeps in the cache between the two
 */
public record Estimate(double coldNanos, double warmNanos, long cachedBytes) {
  /**
   * Chosen, not measured: a column that is queried once is taken to be queried this often again.
   */
  static final int EXPECTED_REPEATS = 4;

  public static final Estimate NONE = new Estimate(0, 0, 0);

  public Estimate plus(Estimate other) {
    return new Estimate(
        coldNanos + other.coldNanos, warmNanos + other.warmNanos, cachedBytes + other.cachedBytes);
  }

  public double expectedNanos() {
    return coldNanos + EXPECTED_REPEATS * warmNanos;
  }
}
