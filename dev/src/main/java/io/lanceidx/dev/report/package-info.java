/** Measurements, the check that their answers agree, and their tables and chart. */
@NullMarked
package io.lanceidx.dev.report;

import org.jspecify.annotations.NullMarked;
