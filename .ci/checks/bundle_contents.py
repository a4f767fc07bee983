"""Usage: bundle_contents.py BUNDLE SPARK_JARS_FOLDER 4|3.5"""

import sys
from pathlib import Path
from zipfile import ZipFile

APART = "META-INF/lance-idx/"  # Only the bundle's own class loader looks here.
OWN_PACKAGES = ("io/lanceidx/", APART)
REQUIRED = {
    "META-INF/LICENSE",
    "META-INF/NOTICE",
    "META-INF/THIRD-PARTY",
    "META-INF/services/org.apache.spark.sql.SparkSessionExtensionsProvider",
    "META-INF/services/org.apache.spark.sql.sources.DataSourceRegister",
    APART + "io/lanceidx/core/lance/LanceStorage.class",
    APART + "org/apache/arrow/vector/VectorSchemaRoot.class",
    APART + "org/lance/Dataset.class",
    "io/lanceidx/shaded/amazon/awssdk/services/s3/S3Client.class",
    "io/lanceidx/shaded/amazon/awssdk/services/sso/auth/SsoProfileCredentialsProviderFactory.class",
    "io/lanceidx/shaded/amazon/awssdk/services/ssooidc/SsoOidcProfileTokenProviderFactory.class",
    "io/lanceidx/shaded/amazon/awssdk/services/sts/StsClient.class",
    APART + "nativelib/darwin-aarch64/liblance_jni.dylib",
    APART + "nativelib/linux-aarch64/liblance_jni.so",
    APART + "nativelib/linux-x86-64/liblance_jni.so",
}
RELOCATED = (
    b"org/roaringbitmap/",
    b"com/github/benmanes/",
    b"com/google/protobuf/",
    b"org/reactivestreams/",
    b"software/amazon/",
)

path, spark_jars, line = sys.argv[1:]
bundle = ZipFile(path)
names = set(bundle.namelist())
classes = {name for name in names if name.endswith(".class")}

assert REQUIRED <= names, f"missing: {REQUIRED - names}"

foreign = sorted(name for name in classes if not name.startswith(OWN_PACKAGES))
assert not foreign, f"neither ours nor relocated: {foreign[:10]}"

visible = sorted(n for n in names if not n.startswith(("io/lanceidx/", "META-INF/", "io/")))
visible += [n for n in names if n.startswith("io/lanceidx/core/lance/")]
assert not visible, f"visible to Spark and to other connectors: {visible[:10]}"

# Another copy of the AWS SDK, such as hadoop-aws's, would load these as its own.
strays = sorted(n for n in names if n.startswith(("software/", "META-INF/services/software.")))
assert not strays, f"unrelocated resources: {strays[:10]}"

for name in classes:
    # An error message of the AWS SDK names one of its resources.
    code = bundle.read(name).replace(b"or a software/amazon/", b"")
    assert not any(package in code for package in RELOCATED), f"{name} uses an unrelocated class"

jars = list(Path(spark_jars).glob("*.jar"))
assert jars, f"no jars in {spark_jars}"
for jar in jars:
    shared = sorted(classes.intersection(ZipFile(jar).namelist()))
    assert not shared, f"{jar.name} already has {shared[:10]}"

# Spark's Seq is scala.collection.Seq in Scala 2.12, and the immutable one in 2.13.
calls = bundle.read("io/lanceidx/spark/compat/Catalyst.class")
assert (b"scala/collection/immutable/Seq" in calls) == (line == "4"), "wrong Scala version"
arrow = bundle.read("META-INF/maven/org.apache.arrow/arrow-c-data/pom.properties")
assert (b"version=12." in arrow) == (line == "3.5"), f"wrong Arrow: {arrow}"
has_procedures = any(name.startswith("io/lanceidx/spark/procedure/") for name in classes)
assert has_procedures == (line == "4"), "the procedures belong in the Spark 4 bundle alone"

print(f"ok: {Path(path).name} holds {len(classes)} classes, none of them Spark's")
