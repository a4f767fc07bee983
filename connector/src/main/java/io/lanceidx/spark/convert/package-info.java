/** Translation between Spark's types, values, predicates and aggregates and the engine's. */
@NullMarked
package io.lanceidx.spark.convert;

import org.jspecify.annotations.NullMarked;
