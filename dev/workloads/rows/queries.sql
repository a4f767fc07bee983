-- @title Rows of the corpus
-- @contenders lance-idx, parquet, lance-spark
-- @sink noop

-- @query R1
-- @vary label 7 | 8 | 9
SELECT * FROM t WHERE label = ${label};

-- @query R2
-- @vary lang 'de' | 'zh' | 'es'
SELECT id, source, score FROM t WHERE lang = ${lang};

-- @query R3
SELECT id, score FROM t;

-- @query R4
SELECT lang, source FROM t;
