-- 3M US flights of 2001 (U.S. Bureau of Transportation Statistics, as packaged by vega-datasets),
-- as pylance wrote them. No index covers the last tenth.

-- @table t
-- @existing ${flights}
