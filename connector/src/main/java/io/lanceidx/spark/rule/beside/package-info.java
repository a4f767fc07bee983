/**
 * Answers aggregates on the tables of lance-spark, the Lance project's own connector, without
 * linking against it.
 */
@NullMarked
package io.lanceidx.spark.rule.beside;

import org.jspecify.annotations.NullMarked;
