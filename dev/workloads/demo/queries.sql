-- The queries of dev/demo.
-- @title A bitmap on every column but id; then 50,000 rows appended, and one in a hundred deleted

-- @query 1
SELECT COUNT(*) FROM t;

-- @query 2
SELECT COUNT(*) FROM t WHERE lang = 'de';

-- @query 3
SELECT COUNT(*), COUNT(DISTINCT source) FROM t WHERE lang = 'de' AND score >= 80;

-- @query 4
SELECT split, COUNT(*), COUNT(lang) FROM t GROUP BY split ORDER BY split;

-- @query 5
SELECT MIN(score), MAX(score), SUM(score) FROM t WHERE day >= DATE '2024-07-01';
