"""Usage: catalog.py LANCEDB_SCRIPT

A PySpark job that shares one folder with LanceDB, and has pylance search the indexes that it leaves.
"""

import json
import subprocess
import sys
from pathlib import Path

import lance
from pyspark.sql import SparkSession

root = Path("db").resolve()
spark = SparkSession.builder.config(
    map={
        "spark.sql.catalog.lake": "io.lanceidx.spark.LanceIdxCatalog",
        "spark.sql.catalog.lake.root": str(root),
        "spark.lance_idx.max_rows_per_segment": 100,
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    }
).getOrCreate()
upkeep = spark._jvm.io.lanceidx.spark.LanceIndexes(spark._jsparkSession)


def lancedb(command):
    return json.loads(subprocess.check_output(["node", sys.argv[1], command, root]))


def rows(sql):
    return sorted(map(tuple, spark.sql(sql).collect()))


lancedb("create")
assert [row[1] for row in rows("SHOW TABLES IN lake")] == ["theirs"]
for statement in [
    "CREATE TABLE lake.ours AS SELECT id, id % 3 AS c FROM range(0, 300, 1, 3)",
    "CREATE INDEX by_c ON lake.ours USING bitmap (c)",
    "CREATE INDEX by_id ON lake.ours USING btree (id)",
    "INSERT INTO lake.ours SELECT id, id % 3 FROM range(300, 330)",
    "DELETE FROM lake.ours WHERE id IN (SELECT id FROM lake.theirs WHERE id < 30)",
    "ALTER TABLE lake.ours ADD COLUMN note STRING",
    "INSERT INTO lake.theirs SELECT id + 300, c, text, vector FROM lake.theirs WHERE id < 30",
    "DELETE FROM lake.theirs WHERE id < 60",
    "CREATE TABLE lake.gone (n INT)",
    "DROP TABLE lake.gone",
]:
    spark.sql(statement)

for step in [upkeep.refreshIndexes, upkeep.compact]:
    for table in ["lake.ours", "lake.theirs"]:
        step(table)
        upkeep.expireVersions(table, spark._jvm.java.time.Instant.now())
    found = lancedb("read")
    expected = {"tables": ["ours", "theirs"], "ours": 100, "theirs": 90, "words": 90, "nearest": 299, "unindexed": 0}
    assert found == expected, f"LanceDB finds {found}"
    ours = lance.dataset(root / "ours.lance")
    assert "ScalarIndexQuery" in ours.scanner(filter="c = 1 AND id >= 90").explain_plan()
    assert ours.count_rows("c = 1 AND id >= 90") == 80
    assert rows("SELECT COUNT(*) FROM lake.ours WHERE c = 1 AND id >= 90") == [(80,)]
print("ok: LanceDB and pylance find the right rows after each change to a catalog's tables")
spark.stop()
