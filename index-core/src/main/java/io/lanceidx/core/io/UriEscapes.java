package io.lanceidx.core.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;

/** Lance reads a table's path as part of a URL, in which only a valid escape counts as one. */
final class UriEscapes {
  private UriEscapes() {}

  static String decode(String path) {
    return URLDecoder.decode(
        path.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
