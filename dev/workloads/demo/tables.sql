-- @include corpus
-- @rows 4050k

-- @table t
-- @append id >= ${rows} - 50000
