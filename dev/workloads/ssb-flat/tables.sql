-- The rows of ssb-joined, with the dimensions' attributes as columns of the one table.
-- @include ssb-joined

-- @table lineorder_flat
-- @bitmap lo_quantity, lo_discount, d_year, d_yearmonthnum, d_yearmonth, d_weeknuminyear,
-- @bitmap c_city, c_nation, c_region, s_city, s_nation, s_region, p_mfgr, p_category, p_brand1
SELECT /*+ BROADCAST(dates, customer, supplier, part) */
  lo_quantity, lo_discount, lo_extendedprice, lo_revenue, lo_supplycost,
  d_year, d_yearmonthnum, d_yearmonth, d_weeknuminyear,
  c_city, c_nation, c_region, s_city, s_nation, s_region, p_mfgr, p_category, p_brand1
FROM lineorder
  JOIN dates ON lo_orderdate = d_datekey
  JOIN customer ON lo_custkey = c_custkey
  JOIN supplier ON lo_suppkey = s_suppkey
  JOIN part ON lo_partkey = p_partkey;
