-- @title The corpus in fragments of 100 rows
-- @contenders lance-idx, parquet

-- @query 1
SELECT COUNT(*) FROM t;

-- @query 2
-- @vary lang 'de' | 'zh' | 'es'
SELECT COUNT(*) FROM t WHERE lang = ${lang};

-- @query 3
SELECT lang, COUNT(DISTINCT label) FROM t GROUP BY lang;

-- @query 4
-- @vary lang 'de' | 'zh' | 'es'
SELECT SUM(id) FROM t WHERE lang = ${lang};
