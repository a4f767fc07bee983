-- @rows 2M

-- Each column has ten values, and is NULL in 0% to 49% of the rows.
-- @table t
-- @bitmap ${0..199: c#}
-- @delete id % 100 = 37
SELECT id, ${0..199: if(draw(2 * # + 1, id) < # % 50 / 100, NULL, pick(2 * # + 2, id, 10)) AS c#}
FROM range(${rows});
