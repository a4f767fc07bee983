package io.lanceidx.spark.rule.beside;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The fields of an object of a class that is not ours, by name. */
record Fields(Map<String, @Nullable Object> values) {
  static Fields of(Object owner) throws ReflectiveOperationException {
    Map<String, @Nullable Object> values = new TreeMap<>();
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
          values.put(field.getName(), field.get(owner));
        }
      }
    }
    return new Fields(values);
  }

  /** Empty if the field holds null. Throws if there is no such field of that type. */
  <T> Optional<T> get(String name, Class<T> type) throws NoSuchFieldException {
    Object value = values.get(name);
    if (!values.containsKey(name) || (value != null && !type.isInstance(value))) {
      throw new NoSuchFieldException(name);
    }
    return Optional.ofNullable(value).map(type::cast);
  }

  <T> T require(String name, Class<T> type) throws NoSuchFieldException {
    return get(name, type).orElseThrow(() -> new NoSuchFieldException(name));
  }

  /** A map of settings, with their names in lower case. */
  Map<String, String> settings(String name) throws NoSuchFieldException {
    Map<String, String> settings = new HashMap<>();
    Map<?, ?> given = get(name, Map.class).orElse(Map.of());
    given.forEach(
        (key, value) ->
            settings.put(String.valueOf(key).toLowerCase(Locale.ROOT), String.valueOf(value)));
    return settings;
  }

  /** The first field that holds something and is none of these. */
  Optional<String> firstSetBesides(Set<String> known) {
    return values.keySet().stream()
        .filter(name -> !known.contains(name) && values.get(name) != null)
        .findFirst();
  }
}
