"""Turns a CSV or Parquet file into an indexed Lance table, and counts its rows by the first column named.

spark-submit --jars BUNDLE examples/index_file.py examples/orders.csv orders.lance country status amount

PySpark 3.5 also needs --conf spark.sql.extensions=io.lanceidx.spark.LanceIdxExtensions.
"""

import argparse

from pyspark.sql import DataFrame, SparkSession

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("file", help="a .csv file with a header, or Parquet")
parser.add_argument("table", help="where to write the Lance table; it must not exist")
parser.add_argument("columns", nargs="+", help="the columns to index")
arguments = parser.parse_args()

spark = SparkSession.builder.appName("index_file").getOrCreate()

if arguments.file.endswith(".csv"):
    rows = spark.read.csv(arguments.file, header=True, inferSchema=True)
else:
    rows = spark.read.parquet(arguments.file)
rows.write.format("lance-idx").save(arguments.table)

# The Java API works on every Spark. On Spark 4 there is also CALL: see index_column.sql.
indexes = spark._jvm.io.lanceidx.spark.LanceIndexes(spark._jsparkSession)
for column in arguments.columns:
    indexes.createIndex(arguments.table, column)
DataFrame(indexes.describeIndexes(arguments.table), spark).show(truncate=False)

counts = spark.read.format("lance-idx").load(arguments.table).groupBy(arguments.columns[0]).count()
counts.explain("formatted")
counts.orderBy("count", ascending=False).show()

spark.stop()
