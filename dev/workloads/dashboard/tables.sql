-- 3M real US flights of January to June 2001 (U.S. Bureau of Transportation Statistics, as packaged
-- by vega-datasets). The last 2% come after the indexes.

-- @table flights
-- @bitmap origin, destination, delay
-- @btree date
-- @append date >= '2001-06-27 12:00:00'
-- @delete delay = 100 AND distance < 500
SELECT * FROM parquet.`${flights}.parquet`;

-- This table is SYNTHETIC. It has the flights' own codes and 2,800 made-up ones, and every
-- airport's state and latitude are random.
-- @table airports
SELECT code,
  split('CA TX FL NY IL AK MI OH PA GA NC WA CO AZ MO MN WI VA TN OK NE KS IA IN AL AR LA MS MT OR '
    || 'KY SC ND SD NM NV UT ID WY MA NJ ME WV MD HI CT NH VT RI DE', ' ')[zipf(1, hash(code), 50)] AS state,
  round(20 + 45 * draw(2, hash(code)), 4) AS latitude
FROM (
  SELECT origin AS code FROM flights
  UNION SELECT destination FROM flights
  UNION SELECT concat('X', lpad(id, 4, '0')) FROM range(2800));
