-- Indexes one column of a Lance table, and shows what that changes. Needs Spark 4.
--
-- spark-sql --jars BUNDLE --hivevar table=orders.lance --hivevar column=note -f examples/index_column.sql

CREATE OR REPLACE TEMPORARY VIEW t USING `lance-idx` OPTIONS (path '${table}');

-- Without an index, "Fragments" has them all on the scan route.
EXPLAIN FORMATTED SELECT COUNT(DISTINCT ${column}) FROM t;

CALL `lance-idx`.system.create_index(table => '${table}', column => '${column}');

-- The view follows the table's latest version, so now they take the index route.
EXPLAIN FORMATTED SELECT COUNT(DISTINCT ${column}) FROM t;

-- A path can also stand where a table's name does.
SELECT ${column}, COUNT(*) AS row_count
FROM `lance-idx`.`${table}`
GROUP BY ${column}
ORDER BY row_count DESC, ${column}
LIMIT 10;

CALL `lance-idx`.system.describe_indexes(table => '${table}');
