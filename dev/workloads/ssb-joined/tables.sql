-- The Star Schema Benchmark (O'Neil, O'Neil and Chen, 2009) at scale factor 2, with uniform
-- distributions and only the columns that its queries use. Other row counts change lineorder alone.
-- @rows 12M

-- @table nations
SELECT n * 5 + r AS nationkey, nation, region
FROM VALUES
  (0, 'AFRICA', array('ALGERIA', 'ETHIOPIA', 'KENYA', 'MOROCCO', 'MOZAMBIQUE')),
  (1, 'AMERICA', array('ARGENTINA', 'BRAZIL', 'CANADA', 'PERU', 'UNITED STATES')),
  (2, 'ASIA', array('CHINA', 'INDIA', 'INDONESIA', 'JAPAN', 'VIETNAM')),
  (3, 'EUROPE', array('FRANCE', 'GERMANY', 'ROMANIA', 'RUSSIA', 'UNITED KINGDOM')),
  (4, 'MIDDLE EAST', array('EGYPT', 'IRAN', 'IRAQ', 'JORDAN', 'SAUDI ARABIA')) AS regions(r, region, names)
LATERAL VIEW posexplode(names) AS n, nation;

-- @table customer
SELECT /*+ BROADCAST(nations) */ int(id) AS c_custkey,
  concat(rpad(nation, 9, ' '), pick(2, id, 10)) AS c_city, nation AS c_nation, region AS c_region
FROM range(1, 60001) JOIN nations ON nationkey = pick(1, id, 25);

-- @table supplier
SELECT /*+ BROADCAST(nations) */ int(id) AS s_suppkey,
  concat(rpad(nation, 9, ' '), pick(4, id, 10)) AS s_city, nation AS s_nation, region AS s_region
FROM range(1, 4001) JOIN nations ON nationkey = pick(3, id, 25);

-- @table part
SELECT int(id) AS p_partkey,
  concat('MFGR#', pick(5, id, 5) + 1) AS p_mfgr,
  concat(p_mfgr, pick(6, id, 5) + 1) AS p_category,
  concat(p_category, pick(7, id, 40) + 1) AS p_brand1
FROM range(1, 400001);

-- @table dates
SELECT int(date_format(d, 'yyyyMMdd')) AS d_datekey, year(d) AS d_year,
  year(d) * 100 + month(d) AS d_yearmonthnum, date_format(d, 'MMMyyyy') AS d_yearmonth,
  int((dayofyear(d) - 1) div 7 + 1) AS d_weeknuminyear
FROM (SELECT date_add(DATE '1992-01-01', int(id)) AS d FROM range(2556));

-- Prices are in cents.
-- @table lineorder
-- @bitmap lo_custkey, lo_suppkey, lo_partkey, lo_orderdate, lo_quantity, lo_discount
SELECT lo_custkey, lo_suppkey, lo_partkey, year(d) * 10000 + month(d) * 100 + day(d) AS lo_orderdate,
  lo_quantity, lo_discount, lo_quantity * price AS lo_extendedprice,
  int(lo_quantity * price * (100 - lo_discount) div 100) AS lo_revenue,
  int(price * 6 div 10) AS lo_supplycost
FROM (
  SELECT pick(8, id, 60000) + 1 AS lo_custkey, pick(9, id, 4000) + 1 AS lo_suppkey,
    pick(10, id, 400000) + 1 AS lo_partkey, date_add(DATE '1992-01-01', pick(11, id, 2556)) AS d,
    pick(12, id, 50) + 1 AS lo_quantity, pick(13, id, 11) AS lo_discount,
    int(90000 + lo_partkey div 10 % 20001 + 100 * (lo_partkey % 1000)) AS price
  FROM range(${rows}));
