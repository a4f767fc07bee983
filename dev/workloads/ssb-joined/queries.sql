-- @title Star Schema Benchmark, joined: bitmaps on the fact table
-- The benchmark's 13 queries. The values that take turns select about as many rows as each other.

-- @query 1.1
-- @vary year 1993 | 1994 | 1995
SELECT SUM(lo_extendedprice * lo_discount) AS revenue
FROM lineorder, dates
WHERE lo_orderdate = d_datekey
  AND d_year = ${year} AND lo_discount BETWEEN 1 AND 3 AND lo_quantity < 25;

-- @query 1.2
-- @vary month 199401 | 199403 | 199405
SELECT SUM(lo_extendedprice * lo_discount) AS revenue
FROM lineorder, dates
WHERE lo_orderdate = d_datekey
  AND d_yearmonthnum = ${month} AND lo_discount BETWEEN 4 AND 6 AND lo_quantity BETWEEN 26 AND 35;

-- @query 1.3
-- @vary week 6 | 7 | 8
SELECT SUM(lo_extendedprice * lo_discount) AS revenue
FROM lineorder, dates
WHERE lo_orderdate = d_datekey
  AND d_weeknuminyear = ${week} AND d_year = 1994
  AND lo_discount BETWEEN 5 AND 7 AND lo_quantity BETWEEN 26 AND 35;

-- @query 2.1
-- @vary region 'AMERICA' | 'ASIA' | 'EUROPE'
SELECT SUM(lo_revenue), d_year, p_brand1
FROM lineorder, dates, part, supplier
WHERE lo_orderdate = d_datekey AND lo_partkey = p_partkey AND lo_suppkey = s_suppkey
  AND p_category = 'MFGR#12' AND s_region = ${region}
GROUP BY d_year, p_brand1 ORDER BY d_year, p_brand1;

-- @query 2.2
-- @vary region 'ASIA' | 'EUROPE' | 'AMERICA'
SELECT SUM(lo_revenue), d_year, p_brand1
FROM lineorder, dates, part, supplier
WHERE lo_orderdate = d_datekey AND lo_partkey = p_partkey AND lo_suppkey = s_suppkey
  AND p_brand1 BETWEEN 'MFGR#2221' AND 'MFGR#2228' AND s_region = ${region}
GROUP BY d_year, p_brand1 ORDER BY d_year, p_brand1;

-- @query 2.3
-- @vary brand 'MFGR#2221' | 'MFGR#2239' | 'MFGR#3317'
SELECT SUM(lo_revenue), d_year, p_brand1
FROM lineorder, dates, part, supplier
WHERE lo_orderdate = d_datekey AND lo_partkey = p_partkey AND lo_suppkey = s_suppkey
  AND p_brand1 = ${brand} AND s_region = 'EUROPE'
GROUP BY d_year, p_brand1 ORDER BY d_year, p_brand1;

-- @query 3.1
-- @vary region 'ASIA' | 'EUROPE' | 'AMERICA'
SELECT c_nation, s_nation, d_year, SUM(lo_revenue) AS revenue
FROM customer, lineorder, supplier, dates
WHERE lo_custkey = c_custkey AND lo_suppkey = s_suppkey AND lo_orderdate = d_datekey
  AND c_region = ${region} AND s_region = ${region} AND d_year >= 1992 AND d_year <= 1997
GROUP BY c_nation, s_nation, d_year ORDER BY d_year, revenue DESC;

-- @query 3.2
-- @vary nation 'UNITED STATES' | 'CHINA' | 'FRANCE'
SELECT c_city, s_city, d_year, SUM(lo_revenue) AS revenue
FROM customer, lineorder, supplier, dates
WHERE lo_custkey = c_custkey AND lo_suppkey = s_suppkey AND lo_orderdate = d_datekey
  AND c_nation = ${nation} AND s_nation = ${nation} AND d_year >= 1992 AND d_year <= 1997
GROUP BY c_city, s_city, d_year ORDER BY d_year, revenue DESC;

-- @query 3.3
-- @vary cities 'UNITED KI1', 'UNITED KI5' | 'UNITED ST1', 'UNITED ST5' | 'INDONESIA1', 'INDONESIA5'
SELECT c_city, s_city, d_year, SUM(lo_revenue) AS revenue
FROM customer, lineorder, supplier, dates
WHERE lo_custkey = c_custkey AND lo_suppkey = s_suppkey AND lo_orderdate = d_datekey
  AND c_city IN (${cities}) AND s_city IN (${cities}) AND d_year >= 1992 AND d_year <= 1997
GROUP BY c_city, s_city, d_year ORDER BY d_year, revenue DESC;

-- @query 3.4
-- @vary cities 'UNITED KI1', 'UNITED KI5' | 'UNITED ST1', 'UNITED ST5' | 'INDONESIA1', 'INDONESIA5'
SELECT c_city, s_city, d_year, SUM(lo_revenue) AS revenue
FROM customer, lineorder, supplier, dates
WHERE lo_custkey = c_custkey AND lo_suppkey = s_suppkey AND lo_orderdate = d_datekey
  AND c_city IN (${cities}) AND s_city IN (${cities}) AND d_yearmonth = 'Dec1997'
GROUP BY c_city, s_city, d_year ORDER BY d_year, revenue DESC;

-- @query 4.1
-- @vary region 'AMERICA' | 'ASIA' | 'EUROPE'
SELECT d_year, c_nation, SUM(lo_revenue - lo_supplycost) AS profit
FROM dates, customer, supplier, part, lineorder
WHERE lo_orderdate = d_datekey AND lo_custkey = c_custkey AND lo_suppkey = s_suppkey AND lo_partkey = p_partkey
  AND c_region = ${region} AND s_region = ${region} AND (p_mfgr = 'MFGR#1' OR p_mfgr = 'MFGR#2')
GROUP BY d_year, c_nation ORDER BY d_year, c_nation;

-- @query 4.2
-- @vary region 'AMERICA' | 'ASIA' | 'EUROPE'
SELECT d_year, s_nation, p_category, SUM(lo_revenue - lo_supplycost) AS profit
FROM dates, customer, supplier, part, lineorder
WHERE lo_orderdate = d_datekey AND lo_custkey = c_custkey AND lo_suppkey = s_suppkey AND lo_partkey = p_partkey
  AND c_region = ${region} AND s_region = ${region}
  AND (d_year = 1997 OR d_year = 1998) AND (p_mfgr = 'MFGR#1' OR p_mfgr = 'MFGR#2')
GROUP BY d_year, s_nation, p_category ORDER BY d_year, s_nation, p_category;

-- @query 4.3
-- @vary region 'AMERICA' | 'ASIA' | 'EUROPE'
-- @vary nation 'UNITED STATES' | 'CHINA' | 'FRANCE'
SELECT d_year, s_city, p_brand1, SUM(lo_revenue - lo_supplycost) AS profit
FROM dates, customer, supplier, part, lineorder
WHERE lo_orderdate = d_datekey AND lo_custkey = c_custkey AND lo_suppkey = s_suppkey AND lo_partkey = p_partkey
  AND c_region = ${region} AND s_nation = ${nation}
  AND (d_year = 1997 OR d_year = 1998) AND p_category = 'MFGR#14'
GROUP BY d_year, s_city, p_brand1 ORDER BY d_year, s_city, p_brand1;
