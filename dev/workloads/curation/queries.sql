-- @title Curation: a btree on every column, and a label list

-- @query label-balance
SELECT split, label, COUNT(*) FROM documents GROUP BY split, label;

-- @query label-averages
SELECT label, AVG(score), AVG(tokens) FROM documents GROUP BY label;

-- Without the cast, DuckDB multiplies in single precision and Spark 4 in double, and their bins differ.
-- @query histogram
-- @vary bins 20 | 10 | 25
SELECT CAST(floor(CAST(score AS DOUBLE) * ${bins}) AS INT) AS bin, COUNT(*) FROM documents GROUP BY bin ORDER BY bin;

-- @query daily
SELECT CAST(ts AS DATE) AS d, COUNT(*), AVG(score), AVG(tokens) FROM documents GROUP BY d ORDER BY d;

-- @query weekly-domains
SELECT CAST(date_trunc('week', ts) AS DATE) AS monday, COUNT(DISTINCT domain) FROM documents
GROUP BY monday ORDER BY monday;

-- @query duplicates
SELECT COUNT(*), SUM(copies)
FROM (SELECT hash, COUNT(*) AS copies FROM documents GROUP BY hash HAVING COUNT(*) > 1) AS repeated;

-- @query tag-frequencies
SELECT tag, COUNT(*) AS n FROM (SELECT explode(tags) AS tag FROM documents) AS tagged
GROUP BY tag ORDER BY n DESC;

-- @query tag-share
-- @vary tag 'tag-3' | 'tag-2' | 'tag-4'
SELECT label, count_if(array_contains(tags, ${tag})) / COUNT(*) FROM documents GROUP BY label;

-- @query leakage
-- @vary split 'test' | 'valid'
SELECT COUNT(*) FROM (
  SELECT hash FROM documents WHERE split = 'train'
  INTERSECT SELECT hash FROM documents WHERE split = ${split}) AS leaked;

-- @query top-hundred
SELECT id, domain, label, score FROM documents ORDER BY score DESC, id LIMIT 100;
