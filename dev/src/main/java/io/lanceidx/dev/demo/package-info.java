/** The demo: results, routes and times against a plain scan. */
@NullMarked
package io.lanceidx.dev.demo;

import org.jspecify.annotations.NullMarked;
