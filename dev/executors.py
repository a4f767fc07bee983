"""Counts the index bytes that executors read. Two should read twice what one does.

    SPARK_LOCAL_IP=127.0.0.1 spark-submit --master 'local-cluster[2,2,4096]' --executor-memory 4g \
        --jars connector/target/*-bundle.jar dev/executors.py CORPUS.lance
"""
import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.adaptive.enabled", "false").getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
spark.read.format("lance-idx").load(sys.argv[1]).createOrReplaceTempView("t")

total = 0
for lang in ["de", "en", "fr", "zh", "es", "de"]:
    # Rows are read by one task a core, so each executor runs two that need the same postings.
    query = spark.sql(f"SELECT SUM(id) FROM t WHERE lang = '{lang}'")
    query.collect()
    scan = query._jdf.queryExecution().executedPlan().collectLeaves().head()
    read = scan.metrics().apply("indexBytesRead").value()
    total += read
    print(f"lang = {lang}: {scan.inputRDD().getNumPartitions()} tasks read {read:,} index bytes")
print(f"In all {total:,} bytes")

spark.stop()
