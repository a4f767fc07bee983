/** Reads a workload, which is a folder of dev/workloads with its tables and its queries. */
@NullMarked
package io.lanceidx.dev.workload;

import org.jspecify.annotations.NullMarked;
