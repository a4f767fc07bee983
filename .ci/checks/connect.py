"""Usage: connect.py URL STATEMENT...

Runs each statement over Spark Connect, and prints its rows with tabs between the values.
"""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
for statement in sys.argv[2:]:
    for row in spark.sql(statement).collect():
        print(*row, sep="\t")
spark.stop()
