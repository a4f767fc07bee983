-- @rows 50M

-- @table t
-- @bitmap lang, source, split, label, score, user_id, day
-- @delete id % 100 = 37
-- @floor SELECT id, elt(int(id % 4) + 1, 'en', 'zh', 'de', 'es') AS lang, string(id) AS source,
-- @floor   if(id % 5 = 0, 'test', 'train') AS split, int(id) AS label, int(id % 101) AS score,
-- @floor   int(id) AS user_id, date_from_unix_date(int(id) + 19800) AS day FROM range(0, 200, 1, 2)
SELECT id,
  if(draw(1, id) < 0.03, NULL,
    array('en', 'zh', 'de', 'es', 'fr', 'ja', 'ru', 'pt', 'it', 'nl',
      'pl', 'tr', 'ko', 'ar', 'sv', 'cs', 'vi', 'id', 'fi', 'hi')[zipf(2, id, 20)]) AS lang,
  concat('source-', zipf(3, id, 200)) AS source,
  CASE WHEN draw(4, id) < 0.9 THEN 'train' WHEN draw(4, id) < 0.95 THEN 'valid' ELSE 'test' END AS split,
  pick(5, id, 1000) AS label,
  pick(6, id, 101) AS score,
  pick(7, id, 100000) AS user_id,
  date_add(DATE '2024-01-01', int(id * 365 div ${rows})) AS day
FROM range(${rows});
