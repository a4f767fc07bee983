/**
 * Everything that rests on a private part of Spark, or differs between its versions. One jar serves
 * several of them.
 */
@NullMarked
package io.lanceidx.spark.compat;

import org.jspecify.annotations.NullMarked;
