"""Usage: stores_and_upkeep.py TABLES_FOLDER S3PROXY_JAR

A PySpark job for what only works if the bundle is put together rightly: the relocated S3 client, and
the child JVM in which an index is extended.
"""

import shutil
import sys
from pathlib import Path

import lance
import pyarrow as pa
from pyspark.sql import SparkSession
from s3_server import s3_server

tables, server_jar = map(Path, sys.argv[1:])
spark = SparkSession.builder.getOrCreate()


def check_s3():
    """Without its data files, the table answers only if its index files can be checked and read."""
    name = "py038_deleted"
    shutil.copytree(tables / f"{name}.lance", "s3/bucket/t.lance", ignore=shutil.ignore_patterns("data"))
    with s3_server(server_jar, "s3") as store:
        remote = (
            spark.read.format("lance-idx")
            .options(**store, cost_based="false", aggregate_pushdown="partial")
            .load("s3://bucket/t.lance")
        )
        twin = spark.read.parquet(str(tables / f"{name}.parquet"))
        actual, expected = (set(t.where("amount > 50").groupBy("country").count().collect()) for t in (remote, twin))
        assert actual == expected, f"{actual} instead of {expected}"
    print("ok: a table on S3 answers from its indexes")


def check_extension():
    path = str(Path("texts.lance").resolve())
    rows = pa.table({"n": range(100), "text": [f"word{n % 7} and more" for n in range(100)]})
    table = lance.write_dataset(rows, path)
    table.create_scalar_index("n", "ZONEMAP")
    table.create_scalar_index("text", "INVERTED")
    spark.read.format("lance-idx").load(path).write.format("lance-idx").mode("append").save(path)

    upkeep = spark._jvm.io.lanceidx.spark.LanceIndexes(spark._jsparkSession)
    actions = [row.getAs("action") for row in upkeep.refreshIndexes(path).collectAsList()]
    assert actions == ["extended", "extended"], actions
    actions = [row.getAs("action") for row in upkeep.refreshIndexes(path).collectAsList()]
    assert actions == ["unchanged", "unchanged"], actions
    print("ok: refresh_indexes extends a zone map and a full-text index")


check_s3()
check_extension()
spark.stop()
