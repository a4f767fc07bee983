"""A PySpark job that compares the connector's answers with Spark's own on Parquet twins."""

import argparse
import random
import shutil

from pyspark.sql import SparkSession

AGGREGATES = [
    "SELECT COUNT(*), COUNT(DISTINCT device) FROM t WHERE country = 'US'",
    "SELECT country, COUNT(*), COUNT(DISTINCT user_id), MAX(amount) FROM t GROUP BY country",
    # These send a Catalyst expression, and each aggregate function of ours and its state, to the executors.
    "SELECT COUNT(*) FROM t WHERE country RLIKE '^[BU]'",
    "SELECT MEDIAN(status), MODE(status), round(STDDEV(amount), 6), SUM(CAST(amount AS DECIMAL(36, 2)))"
    " FROM t WHERE paid",
]
# Each takes a column and a kind of join. The other side is a Parquet file, or the table itself.
SOURCES = [
    "SELECT t.device, p.status FROM t {join} JOIN p ON t.{column} = p.{column}",
    "SELECT t.device, p.status FROM p {join} JOIN t ON t.{column} <=> p.{column} AND t.status < p.status",
    "SELECT a.device, b.status FROM t a {join} JOIN t b ON a.{column} = b.{column} AND b.paid",
    "SELECT * FROM t WHERE {column} NOT IN (SELECT {column} FROM p WHERE {column} IS NOT NULL)",
    "SELECT * FROM t WHERE status > (SELECT AVG(status) FROM t) AND EXISTS (SELECT 1 FROM p WHERE p.{column} = t.{column})",
    "SELECT device, status FROM t UNION ALL SELECT device, status FROM p",
    "SELECT device, status FROM t EXCEPT SELECT device, status FROM p",
]
FOLDS = "SELECT floor(id / 100), SUM(id * status), COUNT(note) FROM t GROUP BY 1"
SKETCHES = (
    "SELECT device, round(corr(id, amount), 6), percentile_approx(status, 0.5), SUM(IF(id > amount, id * 0.5, 0))"
    " FROM t WHERE status + 1 > user_id GROUP BY 1"
)
ROWS = "SELECT * FROM t WHERE status = 200"
FLIGHTS = "SELECT COUNT(*), COUNT(DISTINCT destination) FROM t WHERE origin = 'SFO'"

parser = argparse.ArgumentParser()
parser.add_argument("tables")
parser.add_argument("--flights")
parser.add_argument("--without-extension", action="store_true")
arguments = parser.parse_args()
spark = SparkSession.builder.getOrCreate()


def lance(path, **options):
    return spark.read.format("lance-idx").options(**options).load(path)


def answer(table, sql):
    table.createOrReplaceTempView("t")
    return sorted(map(tuple, spark.sql(sql).collect()), key=repr)


def random_joins(seed):
    pick = random.Random(seed).choice
    for source in SOURCES:
        rows = source.format(column=pick(["country", "user_id", "day"]), join=pick(["INNER", "LEFT", "RIGHT"]))
        aggregate = pick(["SUM(status)", "COUNT(DISTINCT status)", "MEDIAN(status)"])
        yield f"SELECT device, COUNT(*), {aggregate} FROM ({rows}) GROUP BY 1"


def bytes_and_rows_read(sql):
    query = spark.sql(sql)
    query.collect()
    metrics = query._jdf.queryExecution().executedPlan().collectLeaves().head().metrics()
    return metrics.apply("indexBytesRead").value(), metrics.apply("rowsScanned").value()


def check(name, table, queries):
    twin = spark.read.parquet(f"{arguments.tables}/{name}.parquet")
    for sql in queries:
        actual, expected = answer(table, sql), answer(twin, sql)
        assert actual == expected, f"{name}: {sql}: {actual} instead of {expected}"
    print(f"ok: {len(queries)} queries on {name}")


name = "py038_deleted_appended"
for mode in ["auto", "partial"]:
    check(name, lance(f"{arguments.tables}/{name}.lance", aggregate_pushdown=mode), [*AGGREGATES, FOLDS, SKETCHES, ROWS])

if not arguments.without_extension:
    name = "py038_deleted"
    path = f"{name}_without_data.lance"
    shutil.copytree(f"{arguments.tables}/{name}.lance", path, ignore=shutil.ignore_patterns("data"))
    check(name, lance(path, aggregate_pushdown="partial", cost_based="false"), AGGREGATES)

    spark.read.parquet(f"{arguments.tables}/py038_clean.parquet").where("id < 9").createOrReplaceTempView("p")
    for seed, adaptive in enumerate(["true", "false"]):
        spark.conf.set("spark.sql.adaptive.enabled", adaptive)
        check(name, lance(path, aggregate_pushdown="partial"), list(random_joins(seed)))

    # Each task goes back to the executor that has its data.
    shutil.copytree(f"{arguments.tables}/{name}.lance", "unread.lance")
    lance("unread.lance", answer_on_driver="false").createOrReplaceTempView("t")
    grouped = "SELECT device, COUNT(note), MAX(id) FROM t WHERE country = 'DE' GROUP BY 1"
    reads = [bytes_and_rows_read(grouped) for _ in range(9)]
    assert min(reads[0]) > 0 and set(reads[1:]) == {(0, 0)}, f"index bytes and rows read by each run: {reads}"
    print("ok: a repeated query reads nothing on the executors")

    # Once it is cached, this column is work for one task.
    spark.range(0, 16_000_000, 1, 2).write.format("lance-idx").save("cold.lance")
    store = spark.sparkContext._jsc.sc().statusStore()

    def tasks_by_executor():
        spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
        return [store.executorSummary(executor).totalTasks() for executor in ["0", "1"]]

    before = tasks_by_executor()
    assert answer(lance("cold.lance"), "SELECT SUM(id) FROM t") == [(127999992000000,)]
    assert all(now > then for now, then in zip(tasks_by_executor(), before)), "an executor ran no task"
    print("ok: a first read uses both executors")

if arguments.flights:
    for mode in ["auto", "partial"]:
        counts = answer(lance(arguments.flights, aggregate_pushdown=mode), FLIGHTS)
        assert counts == [(60869, 49)], f"flights, {mode}: {counts}"
    print("ok: 60869 flights from SFO, to 49 destinations")

# An executor that died would have been replaced by one with a higher id.
executors = sorted(spark.sparkContext._jsc.sc().getExecutorIds().mkString(",").split(","))
assert executors == ["0", "1"], f"the executors are {executors}"
print("ok: both executors are alive")
spark.stop()
