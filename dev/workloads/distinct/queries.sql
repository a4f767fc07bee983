-- @title A distinct count of half as many values as rows
-- @contenders lance-idx, parquet
-- @heap 1g
-- @conf spark.lance_idx.cache_size=64m

-- @query btree
SELECT COUNT(DISTINCT in_btree) FROM t;

-- @query bitmap
SELECT COUNT(DISTINCT in_bitmap) FROM t;
