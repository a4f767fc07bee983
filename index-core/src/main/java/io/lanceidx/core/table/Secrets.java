package io.lanceidx.core.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Tells which storage options are secrets, and keeps them out of text. */
public final class Secrets {
  /**
   * A regular expression for the name and password in a URL, such as an endpoint's or a proxy's.
   */
  public static final String LOGIN = "(?<=://)[^/@\\s:]*:[^/\\s]*(?=@)";

  private static final Pattern IN_URL = Pattern.compile(LOGIN);
  private static final Pattern NAME =
      Pattern.compile("(?i)secret|token|password|key|credential|sas|^headers?\\.");
  private static final String BLANK = "***";

  private Secrets() {}

  /** The text without the secrets among the options, and without any URL's password. */
  public static String redact(String text, Map<String, String> options) {
    String redacted = text;
    for (Map.Entry<String, String> option : options.entrySet()) {
      String value = option.getValue();
      // A message may give an endpoint that is no valid URL, or only its password.
      int login = value.lastIndexOf('@');
      int password = value.indexOf(':', value.indexOf("://") + 1) + 1;
      String secret =
          NAME.matcher(option.getKey()).find()
              ? value.replaceFirst("(?i)^(Bearer|Basic) +", "")
              : value.substring(password, password > 0 ? Math.max(password, login) : 0);
      if (secret.length() > 2) {
        redacted = redacted.replace(secret, BLANK);
      }
    }
    return IN_URL.matcher(redacted).replaceAll(BLANK);
  }

  /** Differs wherever the settings do, and gives none of them away. */
  static String fingerprint(List<Map<String, String>> settings) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      for (Map<String, String> group : settings) {
        new TreeMap<>(group)
            .forEach((name, value) -> digest.update((name + "\0" + value + "\0").getBytes(UTF_8)));
        digest.update((byte) 0);
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException everyJvmHasIt) {
      throw new IllegalStateException(everyJvmHasIt);
    }
  }
}
