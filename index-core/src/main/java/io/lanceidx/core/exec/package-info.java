/** The operators that a task runs. They can be built directly, with no Spark and no planner. */
@NullMarked
package io.lanceidx.core.exec;

import org.jspecify.annotations.NullMarked;
