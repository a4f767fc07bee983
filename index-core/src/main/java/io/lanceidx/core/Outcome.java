package io.lanceidx.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The result of a step that may decline: either a value, or the reason why there is none. */
public sealed interface Outcome<T> {
  record Accepted<T>(T value) implements Outcome<T> {}

  record Declined<T>(String reason) implements Outcome<T> {}

  static <T> Outcome<T> accepted(T value) {
    return new Accepted<>(value);
  }

  static <T> Outcome<T> declined(String reason) {
    return new Declined<>(reason);
  }

  /** Every item translated, or the first refusal. */
  static <A, T> Outcome<List<T>> all(Iterable<A> items, Function<A, Outcome<T>> translate) {
    List<T> values = new ArrayList<>();
    for (A item : items) {
      Outcome<T> outcome = translate.apply(item);
      if (outcome instanceof Declined<T> refusal) {
        return declined(refusal.reason());
      }
      outcome.toOptional().ifPresent(values::add);
    }
    return accepted(values);
  }

  default <R> Outcome<R> flatMap(Function<T, Outcome<R>> next) {
    return this instanceof Accepted<T> accepted
        ? next.apply(accepted.value())
        : declined(((Declined<T>) this).reason());
  }

  default <R> Outcome<R> map(Function<T, R> next) {
    return flatMap(value -> accepted(next.apply(value)));
  }

  /** Declines, for {@code reason}, a value that fails the condition. */
  default Outcome<T> require(Predicate<T> condition, String reason) {
    return flatMap(value -> condition.test(value) ? this : declined(reason));
  }

  /** Rewords a refusal. */
  default Outcome<T> mapRefusal(UnaryOperator<String> reword) {
    return refusal().map(reword).map(Outcome::<T>declined).orElse(this);
  }

  default Optional<T> toOptional() {
    return this instanceof Accepted<T> accepted ? Optional.of(accepted.value()) : Optional.empty();
  }

  default Optional<String> refusal() {
    return this instanceof Declined<T> refusal ? Optional.of(refusal.reason()) : Optional.empty();
  }
}
