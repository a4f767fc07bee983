"""The measurements of `dev/scale changes`: MERGE and a backfill on 10M rows with a vector column."""

import os
import statistics
import time
from pathlib import Path

from pyspark.sql import DataFrame, Row, SparkSession

ROOT = Path("lake").resolve()
ROWS = 10_000_000
CHANGED = ROWS // 1000
DIMENSIONS = int(os.environ.get("DIMENSIONS", "128"))
UPSERT = "MERGE INTO t USING batch ON t.id = batch.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"

spark = SparkSession.builder.config(
    map={
        "spark.sql.catalog.lake": "io.lanceidx.spark.LanceIdxCatalog",
        "spark.sql.catalog.lake.root": str(ROOT),
        "spark.sql.defaultCatalog": "lake",
        "spark.sql.shuffle.partitions": 2,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.ui.enabled": False,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
    }
).getOrCreate()


def documents(ids: DataFrame, day: int) -> DataFrame:
    vector = ", ".join(f"float(hash(id, {part}) / 2e9)" for part in range(DIMENSIONS))
    return ids.selectExpr(
        "id",
        f"concat('lang-', pmod(hash(id, 1, {day}), 20)) AS lang",
        f"pmod(hash(id, 2, {day}), 1000) AS label",
        "repeat(string(id), 1 + pmod(hash(id, 3), 9)) AS text",
        f"array({vector}) AS vector",
    ).withMetadata("vector", {"arrow.fixed-size-list.size": DIMENSIONS})


def arrive(day: int) -> None:
    """The day's batch, as a Parquet file. Nine in ten of its ids are the table's, from all over it."""
    ids = spark.range(CHANGED).selectExpr(f"IF(id % 10 = 0, {ROWS + day * CHANGED} + id, id * 1000 + {day}) AS id")
    folder = str(Path(f"day-{day}").resolve())
    documents(ids, day).write.parquet(folder)
    spark.read.parquet(folder).createOrReplaceTempView("batch")


def timed(sql: str) -> tuple[float, list[Row]]:
    start = time.perf_counter()
    result = spark.sql(sql).collect()
    return time.perf_counter() - start, result


def cost(sql: str) -> tuple[float, float]:
    """The statement's seconds, and the megabytes that it writes."""

    def megabytes() -> float:
        return sum(file.stat().st_size for file in (ROOT / "t.lance").rglob("*") if file.is_file()) / 1e6

    before = megabytes()
    return timed(sql)[0], megabytes() - before


def index(table: str) -> None:
    spark.sql(f"CALL system.create_index('{table}', 'lang, label', 'bitmap')")
    spark.sql(f"CALL system.create_index('{table}', 'id', 'btree')")


def query(table: str, run: int) -> tuple[float, list[Row]]:
    return timed(f"SELECT label, COUNT(*) FROM {table} WHERE lang = 'lang-{run % 3}' GROUP BY label")


documents(spark.range(0, ROWS, 1, 2), 0).writeTo("t").create()
whole = cost("INSERT OVERWRITE t SELECT * FROM t")
spark.sql("CALL system.expire_versions('t', current_timestamp())")
index("t")
costs = {"INSERT OVERWRITE": whole}
merges = []
for day in range(1, 31):
    arrive(day)
    merges.append(cost(UPSERT))
    spark.sql("CALL system.refresh_indexes('t')")
costs["the first MERGE"] = merges[0]
costs["the median MERGE"] = sorted(merges)[len(merges) // 2]
costs["the last MERGE"] = merges[-1]

spark.sql("CREATE TABLE fresh AS SELECT id, lang, label FROM t")
index("fresh")
pairs = [(query("t", run), query("fresh", run)) for run in range(90)][45:]
assert all(sorted(ours[1]) == sorted(peer[1]) for ours, peer in pairs)

for backfill, column in [("the first backfill", "n"), ("a second backfill", "m")]:
    spark.sql(f"ALTER TABLE t ADD COLUMN {column} INT")
    costs[backfill] = cost(f"UPDATE t SET {column} = length(text)")
assert timed("SELECT COUNT(*) FROM t WHERE n = length(text) AND m = n")[1][0][0] == ROWS + 3 * CHANGED

print("| statement | s | share | MB written | share |\n|---|---|---|---|---|")
for name, (seconds, written) in costs.items():
    print(f"| {name} | {seconds:.1f} | {seconds / whole[0]:.1%} | {written:.1f} | {written / whole[1]:.2%} |")
merged, fresh = (1000 * statistics.median(pair[side][0] for pair in pairs) for side in range(2))
print(f"\nafter thirty MERGEs the query takes {merged:.0f} ms, and {fresh:.0f} ms on a fresh table: {merged / fresh:.2f}x")
spark.stop()
