"""Usage: stores_and_upkeep.py TABLES_FOLDER S3PROXY_JAR

A PySpark job for what only works if the bundle is put together rightly: the relocated S3 client, and
the child JVM in which an index is extended.
"""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import lance
import pyarrow as pa
from pyspark.sql import SparkSession

tables, server_jar = map(Path, sys.argv[1:])
spark = SparkSession.builder.getOrCreate()


def start_s3(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{probe.getsockname()[1]}"
    Path("s3.properties").write_text(
        f"s3proxy.endpoint={endpoint}\ns3proxy.authorization=aws-v2-or-v4\n"
        "s3proxy.identity=test-key\ns3proxy.credential=test-secret\n"
        "jclouds.provider=filesystem\njclouds.identity=unused\njclouds.credential=unused\n"
        f"jclouds.filesystem.basedir={folder.resolve()}\n"
    )
    log = Path("s3.log")
    with log.open("w") as output:
        command = ["java", "-Xmx256m", "-jar", server_jar, "--properties", "s3.properties"]
        server = subprocess.Popen(command, stdout=output, stderr=output)
    while "Started Server" not in log.read_text():
        assert server.poll() is None, log.read_text()
        time.sleep(0.1)
    return server, endpoint


def check_s3():
    """Without its data files, the table answers only if its index files can be checked and read."""
    name = "py038_deleted"
    shutil.copytree(tables / f"{name}.lance", "s3/bucket/t.lance", ignore=shutil.ignore_patterns("data"))
    server, endpoint = start_s3(Path("s3"))
    try:
        remote = (
            spark.read.format("lance-idx")
            .options(access_key_id="test-key", secret_access_key="test-secret")
            .options(region="us-east-1", endpoint=endpoint, cost_based="false", aggregate_pushdown="partial")
            .load("s3://bucket/t.lance")
        )
        twin = spark.read.parquet(str(tables / f"{name}.parquet"))
        actual, expected = (set(t.where("amount > 50").groupBy("country").count().collect()) for t in (remote, twin))
        assert actual == expected, f"{actual} instead of {expected}"
    finally:
        server.kill()
        server.wait()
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
