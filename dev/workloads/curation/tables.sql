-- Documents, indexed as LanceDB does by default: a btree on every scalar column, and a label list.
-- @rows 2M

-- 3% of the rows repeat the hash of an earlier one. ts rises over 100 days.
-- @table documents
-- @btree id, hash, label, domain, split, score, tokens, ts
-- @label_list tags
SELECT id,
  md5(string(if(draw(1, id) < 0.03, pick(2, id, id), id))) AS hash,
  if(draw(3, id) < 0.02, NULL, concat('label-', zipf(4, id, 50))) AS label,
  concat('site-', zipf(5, id, 20000), '.example') AS domain,
  CASE WHEN draw(6, id) < 0.9 THEN 'train' WHEN draw(6, id) < 0.95 THEN 'valid' ELSE 'test' END AS split,
  float(draw(7, id)) AS score,
  10 + pick(8, id, 3991) AS tokens,
  CAST(timestamp_micros(unix_micros(TIMESTAMP '2025-01-01')
    + bigint((id + draw(9, id)) * 100 * 86400e6 / ${rows})) AS TIMESTAMP_NTZ) AS ts,
  slice(array(${11..14: concat('tag-', zipf(#, id, 300))}), 1, pick(10, id, 5)) AS tags
FROM range(${rows});
