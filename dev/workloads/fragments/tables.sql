-- Every fragment has a deletion file.
-- @include corpus
-- @rows 1M

-- @table t
-- @fragment_rows 100
