-- @title Corpus: a bitmap on every queried column
-- German takes turns with a more frequent language and a rarer one, so it gives the median.

-- @query 1
SELECT COUNT(*) FROM t;

-- @query 2
-- @vary lang 'de' | 'zh' | 'es'
SELECT COUNT(*) FROM t WHERE lang = ${lang};

-- @query 3
-- @vary lang 'de' | 'zh' | 'es'
SELECT COUNT(*) FROM t WHERE lang IN ('en',${lang},'fr') AND split = 'train' AND score >= 80;

-- @query 4
SELECT COUNT(lang) FROM t WHERE split <> 'test';

-- @query 5
SELECT COUNT(DISTINCT label) FROM t;

-- @query 6
-- @vary lang 'de' | 'zh' | 'es'
SELECT COUNT(*), COUNT(DISTINCT source) FROM t WHERE lang = ${lang};

-- @query 7
SELECT COUNT(DISTINCT user_id) FROM t WHERE split = 'test';

-- @query 8
SELECT source, COUNT(*) FROM t WHERE split = 'train' GROUP BY source;

-- @query 9
SELECT lang, COUNT(DISTINCT label) FROM t GROUP BY lang;

-- @query 10
-- @vary lang 'en' | 'zh' | 'de'
SELECT MIN(score), MAX(score), SUM(score) FROM t WHERE lang = ${lang} AND day >= DATE '2024-07-01';
