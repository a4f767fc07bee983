package io.lanceidx.core.value;

import java.util.List;

/** Some rows, column by column. */
public record Batch(int size, List<ColumnValues> columns) {}
