-- @rows 20000002

-- Each value is in two rows, and none loses both. Multiplying by an odd number permutes the 32-bit
-- integers, so the values are out of order.
-- @table t
-- @btree in_btree
-- @bitmap in_bitmap
-- @delete id % 100 = 37
SELECT id, value AS in_btree, value AS in_bitmap
FROM (
  SELECT id, int((id % (${rows} div 2) * 2654435761 + 2147483648) % 4294967296 - 2147483648) AS value
  FROM range(${rows}));
