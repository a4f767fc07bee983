"""Usage: week.py LANCEDB_SCRIPT

A PySpark job that corrects, upserts, backfills, restores, erases and streams into a table that LanceDB made.
"""

import json
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession

root = Path("week").resolve()
table = root / "theirs.lance"
spark = SparkSession.builder.config(
    map={
        "spark.sql.catalog.lake": "io.lanceidx.spark.LanceIdxCatalog",
        "spark.sql.catalog.lake.root": str(root),
        "spark.sql.defaultCatalog": "lake",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    }
).getOrCreate()
upkeep = spark._jvm.io.lanceidx.spark.LanceIndexes(spark._jsparkSession)
spark.udf.register("words", lambda text: len((text or "").split()), "int")


def lancedb(command):
    return json.loads(subprocess.check_output(["node", sys.argv[1], command, root]))


def assert_finds(**expected):
    found = lancedb("read")
    assert {name: found[name] for name in expected} == expected, f"LanceDB finds {found}"
    assert spark.sql("SELECT COUNT(*) FROM theirs WHERE c = 1").first()[0] == found["theirs"]


def data_files():
    return {file.name for file in (table / "data").iterdir()}


lancedb("create")
spark.sql("CREATE TABLE ours (c INT)")

spark.sql("ALTER TABLE theirs ADD COLUMN n INT COMMENT 'words in the text'")
files = data_files()
spark.sql("UPDATE theirs SET n = words(text)")
assert len(data_files() - files) == 1
assert spark.sql("SELECT SUM(n) FROM theirs").first()[0] == 900
assert_finds(theirs=100, words=100, nearest=299, unindexed=0)

spark.sql("UPDATE theirs SET c = 1, text = 'word1 private' WHERE id = 0")
spark.sql(
    """MERGE INTO theirs t USING (SELECT id, 1 AS c, array(2 * id, 1) AS vector FROM range(299, 302)) s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET c = s.c, n = words(t.text) + 1
    WHEN NOT MATCHED THEN INSERT (id, c, text, vector) VALUES (id, c, 'new', vector)"""
)
assert_finds(theirs=104, words=101, nearest=301)

upkeep.createTag("theirs", "good")
spark.sql("INSERT INTO theirs REPLACE WHERE c = 1 SELECT * FROM theirs WHERE id = 1")
assert_finds(theirs=1, words=1)
upkeep.restore("theirs", "good")
assert_finds(theirs=104, words=101, nearest=301)
upkeep.dropTag("theirs", "good")

spark.sql("DELETE FROM theirs WHERE id = 0")
assert "index 'text_idx'" in upkeep.compact("theirs", True).first().getString(3)
upkeep.expireVersions("theirs", spark._jvm.java.time.Instant.now())
assert not any(b"private" in file.read_bytes() for file in (table / "data").iterdir())
assert_finds(theirs=103, words=100, nearest=301)

arrived = str(Path("arrived").resolve())
spark.range(7).selectExpr("1 AS c").write.parquet(arrived)
for _ in range(2):
    stream = spark.readStream.schema("c INT").parquet(arrived).writeStream.trigger(availableNow=True)
    stream.option("checkpointLocation", str(Path("checkpoint").resolve())).toTable("ours").awaitTermination()
    for file in Path("checkpoint/commits").iterdir():
        file.unlink()
assert_finds(ours=7)

print("ok: LanceDB finds the right rows after an update, a merge, a backfill, a restore, a purge and a stream")
spark.stop()
