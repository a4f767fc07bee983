/** Jobs for {@code spark-submit} that use only the connector's public surface. */
@NullMarked
package io.lanceidx.examples;

import org.jspecify.annotations.NullMarked;
