-- @title A null profile of 200 columns with bitmaps
-- @contenders lance-idx, parquet
-- Only Parquet's V2 source counts from the files' footers. Other workloads gain nothing from it.
-- @conf spark.sql.sources.useV1SourceList=
-- @conf spark.sql.parquet.aggregatePushdown=true

-- @query profile
SELECT COUNT(*), ${0..199: COUNT(c#)} FROM t;

-- @query filtered
-- @vary value 1 | 2 | 3
SELECT COUNT(*), ${0..199: COUNT(c#)} FROM t WHERE c0 = ${value};
