"""The measurements of dev/scale. Each works in the catalog lake, in the current folder."""

import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from pyspark.sql import SparkSession

ROOT = Path("lake").resolve()
EVENTS = Path(tempfile.mkdtemp(dir="."))
COLUMNS = "lang, label, score"

spark = (
    SparkSession.builder.config(
        map={
            "spark.sql.catalog.lake": "io.lanceidx.spark.LanceIdxCatalog",
            "spark.sql.catalog.lake.root": str(ROOT),
            "spark.sql.defaultCatalog": "lake",
            "spark.lance_idx.max_rows_per_file": 1_000_000,
            "spark.sql.shuffle.partitions": 2,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.ui.enabled": False,
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.eventLog.enabled": sys.argv[1] == "shares",
            "spark.eventLog.dir": EVENTS.resolve().as_uri(),
            "spark.eventLog.compress": False,
            "spark.eventLog.rolling.enabled": False,
        }
    )
).getOrCreate()


def rows(first, end):
    return f"""SELECT id, concat('lang-', pmod(hash(id, 1), 20)) AS lang, pmod(hash(id, 2), 1000) AS label,
        pmod(hash(id, 3), 101) AS score FROM range({first}, {end}, 1, {1 if end - first < 2_000_000 else 2})"""


def timed(sql):
    start = time.perf_counter()
    result = spark.sql(sql).collect()
    return time.perf_counter() - start, result


def index(table, columns=COLUMNS):
    return timed(f"CALL system.create_index('{table}', '{columns}', 'bitmap')")[0]


def segments(table):
    return max(row.segments for row in spark.sql(f"CALL system.describe_indexes('{table}')").collect())


def megabytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def builds():
    """One bitmap and one btree on 20M rows, each three times after a build that warms the executors up."""
    spark.sql(f"CREATE TABLE IF NOT EXISTS built AS {rows(0, 20_000_000)}")
    index("built", "lang")
    for column, kind in [("label", "bitmap"), ("id", "btree")]:
        times = [timed(f"CALL system.create_index('built', '{column}', '{kind}')")[0] for _ in range(3)]
        print(f"{spark.conf.get('spark.cores.max')} executor(s): a {kind} takes {statistics.median(times):.1f} s")


def shares():
    """The index bytes that each executor reads for one query, of one segment and of the default ones."""
    for table, most_rows in [("whole", 60_000_000), ("segmented", 32 << 20)]:
        spark.sql(f"CREATE TABLE {table} AS {rows(0, 60_000_000)}")
        # Two indexes at once take a core each, and so get one segment each if the limit lets them.
        spark.conf.set("spark.lance_idx.max_rows_per_segment", most_rows)
        index(table, "lang, label")
        print(f"{table}: {megabytes(ROOT / f'{table}.lance/_indices'):.0f} MB of indexes in {segments(table)} segments each")
    spark.conf.set("spark.lance_idx.cost_based", False)
    for table in ["whole", "segmented"]:
        spark.sparkContext.setJobDescription(table)
        assert sum(row[2] for row in timed(f"SELECT lang, label, COUNT(*) FROM {table} GROUP BY 1, 2")[1]) == 60_000_000
    spark.stop()

    read, table = Counter(), None
    for event in map(json.loads, next(EVENTS.glob("app-*")).open()):
        if event["Event"] == "SparkListenerJobStart":
            table = event["Properties"].get("spark.job.description")
        elif event["Event"] == "SparkListenerTaskEnd":
            for metric in event["Task Info"]["Accumulables"]:
                if metric["Name"] == "index bytes read":
                    read[table, event["Task Info"]["Executor ID"]] += int(metric["Update"])
    for (table, executor), count in sorted(read.items()):
        print(f"{table}: executor {executor} reads {count / 1e6:.0f} MB")


def days():
    """A table of 20M rows grows by 1% a day. The peer, fresh, has the last day's rows and indexes from one build."""
    size, daily = 20_000_000, 200_000

    def query(table, runs):
        sql = f"SELECT score, COUNT(*), COUNT(DISTINCT label) FROM {table} WHERE lang = 'lang-{{}}' GROUP BY score"
        results = [timed(sql.format(run % 3)) for run in range(runs)]
        return 1000 * statistics.median(seconds for seconds, _ in results), sorted(results[0][1])

    spark.sql(f"CREATE TABLE fresh AS {rows(0, size + 30 * daily)}")
    index("fresh")
    spark.sql(f"CREATE TABLE daily AS {rows(0, size)}")
    build = index("daily")
    query("fresh", 60)
    print(f"the full build takes {build:.1f} s\n\n| day | refresh, s | segments | query, ms | on fresh, ms |\n|---|---|---|---|---|")
    refreshes = []
    for day in range(1, 31):
        spark.sql(f"INSERT INTO daily {rows(size + (day - 1) * daily, size + day * daily)}")
        refreshes.append(timed("CALL system.refresh_indexes('daily')")[0])
        (ours, answer), (peer, expected) = query("daily", 9), query("fresh", 9)
        print(f"| {day} | {refreshes[-1]:.2f} | {segments('daily')} | {ours:.0f} | {peer:.0f} |")
    assert answer == expected
    print(f"\nthe median refresh takes {statistics.median(refreshes) / build:.1%} of the build, the mean {statistics.mean(refreshes) / build:.1%}")

    fresh, table = megabytes(ROOT / "fresh.lance"), ROOT / "daily.lance"
    expire = "CALL system.expire_versions('daily', current_timestamp())"
    print(f"a fresh build takes {fresh:.0f} MB; with all versions the table takes {megabytes(table):.0f} MB")
    spark.sql(expire)
    print(f"expired, it takes {megabytes(table):.0f} MB")
    seconds = timed("CALL system.compact('daily')")[0]
    spark.sql(expire)
    assert query("daily", 1)[1] == expected
    print(f"compacted in {seconds:.1f} s and expired again, it takes {megabytes(table):.0f} MB")


{"builds": builds, "shares": shares, "days": days}[sys.argv[1]]()
spark.stop()
