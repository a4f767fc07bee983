-- @title Dashboard: 3M real flights with bitmaps and a btree, synthetic airports

-- @query totals
SELECT COUNT(*), COUNT(DISTINCT origin), COUNT(DISTINCT destination), AVG(delay) FROM flights;

-- @query top-origins
-- @vary minutes 15 | 30 | 60
SELECT origin, COUNT(*) AS late FROM flights WHERE delay > ${minutes}
GROUP BY origin ORDER BY late DESC, origin LIMIT 10;

-- @query miles
SELECT origin, SUM(distance) FROM flights GROUP BY origin;

-- @query miles-from
-- @vary airport 'SFO' | 'LAX' | 'SEA'
SELECT destination, SUM(distance) FROM flights WHERE origin = ${airport} GROUP BY destination;

-- @query by-month
SELECT month(date) AS m, COUNT(*) FROM flights GROUP BY month(date) ORDER BY m;

-- @query one-week
-- @vary monday '2001-03-05' | '2001-04-02' | '2001-05-07'
-- @vary next '2001-03-12' | '2001-04-09' | '2001-05-14'
SELECT COUNT(*), AVG(delay) FROM flights WHERE date >= ${monday} AND date < ${next};

-- @query by-state
SELECT a.state, COUNT(*) FROM flights f JOIN airports a ON f.origin = a.code GROUP BY a.state;

-- @query state-pairs
SELECT o.state AS from_state, d.state AS to_state, COUNT(*) AS n
FROM flights f JOIN airports o ON f.origin = o.code JOIN airports d ON f.destination = d.code
GROUP BY o.state, d.state ORDER BY n DESC, from_state, to_state LIMIT 20;

-- @query northern
-- @vary latitude 45 | 42 | 48
SELECT COUNT(*), AVG(delay) FROM flights
WHERE origin IN (SELECT code FROM airports WHERE latitude > ${latitude});

-- @query above-average
SELECT COUNT(*) FROM flights WHERE delay > (SELECT AVG(delay) FROM flights);

-- @query worst-delays
SELECT date, origin, destination, delay FROM flights
ORDER BY delay DESC, date, origin, destination LIMIT 10;

-- @query movements
-- @vary minutes 15 | 30 | 60
SELECT airport, COUNT(*) FROM (
  SELECT origin AS airport FROM flights WHERE delay > ${minutes}
  UNION ALL SELECT destination FROM flights WHERE delay > ${minutes}) AS movements
GROUP BY airport;
