"""Usage: beside.py TABLES_FOLDER [S3PROXY_JAR]

A PySpark job with both lance-spark and lance-idx. Without the second argument it only checks that they share a JVM.
"""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import lance
import pyarrow as pa
from pyspark.sql import SparkSession
from s3_server import s3_server

NAME = "py038_deleted"
THEIR_CATALOG = "org.lance.spark.LanceNamespaceSparkCatalog"
COUNTS = "SELECT COUNT(*), COUNT(DISTINCT device) FROM {} WHERE country = 'US'"
OURS = "ReadBy: lance-idx in place of lance-spark"

tables = Path(sys.argv[1])
spark = SparkSession.builder.config("spark.lance_idx.answer_on_driver", "false").getOrCreate()
twin = spark.read.parquet(str(tables / f"{NAME}.parquet"))
twin.createOrReplaceTempView("twin")


def rows(frame):
    return sorted(map(tuple, frame.collect()), key=repr)


def check(frame, expected, route):
    plan = frame._jdf.queryExecution().executedPlan().toString()
    assert route in plan, f"no '{route}' in {plan}"
    assert route == OURS or OURS not in plan, plan
    assert rows(frame) == expected, f"{rows(frame)} instead of {expected} from {plan}"


def check_sql(template, table, route=OURS):
    check(spark.sql(template.replace("{}", table)), rows(spark.sql(template.replace("{}", "twin"))), route)


def copy(target, *left_out):
    shutil.rmtree(target, ignore_errors=True)
    return str(Path(shutil.copytree(tables / f"{NAME}.lance", target, ignore=shutil.ignore_patterns(*left_out))).resolve())


def theirs(path, **options):
    return spark.read.format("lance").options(**options).load(path)


def add_catalog(name, kind, settings):
    spark.conf.set(f"spark.sql.catalog.{name}", kind)
    for key, value in settings.items():
        spark.conf.set(f"spark.sql.catalog.{name}.{key}", value)


@contextmanager
def setting(name, value):
    spark.conf.set(f"spark.lance_idx.{name}", value)
    yield
    spark.conf.unset(f"spark.lance_idx.{name}")


def check_one_table():
    path = copy("shared.lance")
    theirs(path).where("id < 5").write.format("lance").mode("append").save(path)
    spark.read.format("lance-idx").load(path).where("id < 5").write.format("lance-idx").mode("append").save(path)
    expected = rows(twin.select("id", "country")) + 3 * rows(twin.where("id < 5").select("id", "country"))
    for source in ["lance", "lance-idx"]:
        assert rows(spark.read.format(source).load(path).select("id", "country")) == sorted(expected, key=repr), source
    theirs(copy("gutted.lance", "data")).createOrReplaceTempView("gutted")
    check_sql(COUNTS, "gutted")
    print("ok: both connectors read and write one table, and a count on lance-spark's needs no data file")


def check_queries():
    theirs(copy("db/t.lance")).createOrReplaceTempView("t")
    add_catalog("folder", THEIR_CATALOG, {"impl": "dir", "root": str(Path("db").resolve())})
    check_sql("SELECT COUNT(*) FROM {}", "t", "LocalTableScan [count(1)")
    for template in [
        "SELECT country, SUM(amount), MEDIAN(status), MAX(note) FROM {} GROUP BY ROLLUP (country)",
        "SELECT b.device, COUNT(*) FROM {} a JOIN {} b ON a.status = b.status WHERE b.id < 9 GROUP BY 1",
        "SELECT id, note FROM {} WHERE amount = (SELECT MAX(amount) FROM {} WHERE paid)",
    ]:
        check_sql(template, "folder.t")
    with setting("accelerate_lance_spark", "false"):
        check_sql(COUNTS, "t", "LanceScan")
    print("ok: aggregates on lance-spark's paths and catalogs, and the setting that turns that off")


def check_versions_and_writes():
    before, live = lance.dataset("db/t.lance").version, twin.count()
    spark.sql("INSERT INTO folder.t SELECT * FROM folder.t WHERE id = (SELECT MAX(id) FROM folder.t)")
    count = "SELECT COUNT(id) FROM "
    with setting("version", "1"):
        check(spark.sql(count + "t"), [(live + 1,)], OURS)
    check(spark.sql(f"{count} folder.t VERSION AS OF {before}"), [(live,)], OURS)
    check(theirs(str(Path("db/t.lance").resolve()), version=before).selectExpr("COUNT(id)"), [(live,)], OURS)
    spark.sql("DELETE FROM folder.t WHERE id IN (SELECT id FROM folder.t GROUP BY id HAVING COUNT(*) > 1)")
    assert lance.dataset("db/t.lance").count_rows() == live - 1
    print("ok: lance-spark's versions are followed, and its writes stay its own")


def check_what_is_left_alone():
    path = str(Path("odd.lance").resolve())
    blob = pa.field("blob", pa.large_binary(), metadata={"lance-encoding:blob": "true"})
    schema = pa.schema([("id", pa.int64()), blob, ("big", pa.uint64()), ("vector", pa.list_(pa.float32(), 2))])
    columns = {"id": range(9), "blob": [b"abc"] * 9, "big": range(9), "vector": [[n, n] for n in range(9)]}
    lance.write_dataset(pa.table(columns, schema), path)
    nearest = '{"column": "vector", "key": [0.0, 0.0], "k": 3}'
    for frame, expected, reason in [
        (theirs(path, nearest=nearest).selectExpr("SUM(id)"), 3, "the option 'nearest' may choose rows"),
        (theirs(path).selectExpr("SUM(length(blob))"), 0, "the two connectors may read column 'blob' differently"),
        (theirs(path).selectExpr("SUM(big)"), 36, "the two connectors may read column 'big' differently"),
        (theirs(path).selectExpr("MAX(_fragid)"), 0, "the two connectors may read column '_fragid' differently"),
        (theirs(path).selectExpr("size(collect_list(id))"), 9, ""),
    ]:
        check(frame, [(expected,)], f"ReadBy: lance-spark, as {reason}")
    check(theirs(path).selectExpr("SUM(id)"), [(36,)], OURS)
    check(theirs(path).limit(4).groupBy().count(), [(4,)], "LanceScan")
    print("ok: searches, blobs, other types and metadata columns are left to lance-spark")


def rest_server(settings):
    """That of the lance-core inside our bundle, since lance-spark's vends nothing."""
    loader = spark._jvm.io.lanceidx.core.engine.Engine.ofJvm().storage().namespaces().getClass().getClassLoader()
    constructors = loader.loadClass("org.lance.namespace.RestAdapter").getConstructors()
    arguments = spark.sparkContext._gateway.new_array(spark._jvm.Object, 4)
    arguments[:] = ["dir", spark._jvm.java.util.HashMap(settings), "127.0.0.1", 0]
    return next(each for each in constructors if each.getParameterCount() == 4).newInstance(arguments)


def check_service(store):
    """The catalogs have keys that the store refuses, so only the vended ones can work."""
    copy("s3/bucket/db/t.lance")
    served = {f"storage.{name}": value for name, value in store.items()}
    client = {**served, "storage.secret_access_key": "wrong", "impl": "rest"}
    served |= {
        "root": "s3://bucket/db",
        "manifest_enabled": "false",
        "vend_input_storage_options": "true",
        "vend_input_storage_options_refresh_interval_millis": "5000",
    }
    server = rest_server(served)
    server.start()
    try:
        client["uri"] = f"http://127.0.0.1:{server.getPort()}"
        add_catalog("served", THEIR_CATALOG, client)
        add_catalog("ours", "io.lanceidx.spark.LanceIdxCatalog", client)
        check_sql(COUNTS, "served.t")
        spark.sql("INSERT INTO ours.t SELECT * FROM ours.t")
        check(spark.sql("SELECT COUNT(note) FROM ours.t"), rows(twin.selectExpr("2 * COUNT(note)")), "PushedAggregates")
        assert not spark.catalog.tableExists("ours.default.none")
    finally:
        server.close()
    print("ok: executors use the credentials of a catalog service, under either connector's catalog")


check_one_table()
if len(sys.argv) > 2:
    check_queries()
    check_versions_and_writes()
    check_what_is_left_alone()
    Path("s3/bucket").mkdir(parents=True)
    with s3_server(sys.argv[2], "s3") as options:
        check_service(options)
spark.stop()
