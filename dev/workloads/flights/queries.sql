-- @title Flights: bitmaps on nine tenths of 3M rows

-- @query F1
SELECT COUNT(*), COUNT(DISTINCT origin) FROM t;

-- @query F2
-- @vary airport 'SFO' | 'LAX' | 'SEA'
SELECT COUNT(*), COUNT(DISTINCT destination) FROM t WHERE origin = ${airport};

-- @query F3
-- @vary airport 'ORD' | 'DFW' | 'ATL'
SELECT COUNT(*), COUNT(DISTINCT origin) FROM t WHERE delay >= 60 AND destination <> ${airport};
