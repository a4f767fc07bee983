# Sourced by every stage. It moves to the root of the checkout and gives the stage a scratch folder.
set -euo pipefail

CI_DIR="$(CDPATH= cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)"
ROOT="$(dirname -- "$CI_DIR")"
CACHE="${LANCE_IDX_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lance-idx-ci}"
SCRATCH="$(mktemp -d)"
trap 'rm -rf "$SCRATCH"' EXIT
cd "$ROOT"

declare -A SPARK_VERSIONS=([4]=4.1.2 [3.5]=3.5.5)
declare -A SCALA_VERSIONS=([4]=2.13 [3.5]=2.12)
PYLANCE_VERSION=0.38.3
PYTHON="$CACHE/pylance-$PYLANCE_VERSION/bin/python"
CONNECT_PYTHON="$CACHE/connect-client/bin/python"
LANCEDB_VERSION=0.39.0
LANCE_SPARK_VERSION=0.4.0
EXTENSION=spark.sql.extensions=io.lanceidx.spark.LanceIdxExtensions

export SPARK_LOCAL_IP=127.0.0.1 LC_ALL=C.UTF-8
export PATH="$PATH:$CACHE/nodejs/bin" NODE_PATH="$CACHE/lancedb-$LANCEDB_VERSION/node_modules"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

maven() {
  mvn --batch-mode --no-transfer-progress "$@"
}

# Unpacks the test tables into $SCRATCH/tables.
unpack_tables() {
  (cd "$SCRATCH" && jar xf "$ROOT/index-core/src/test/resources/tables.zip")
}

# use_spark 4|3.5: sets SPARK_HOME to that line's distribution, and BUNDLE, EXAMPLES and S3_SERVER
# to its jars.
use_spark() {
  LINE="${1:-}"
  [[ "$LINE" == 4 || "$LINE" == 3.5 ]] || fail "give the Spark line: 4 or 3.5"
  export SPARK_HOME="$CACHE/pyspark-${SPARK_VERSIONS[$LINE]}/pyspark"
  export SPARK_SCALA_VERSION="${SCALA_VERSIONS[$LINE]}" PYSPARK_PYTHON="$PYTHON"
  [[ -d "$SPARK_HOME/jars" && -x "$PYTHON" ]] || fail "run .ci/install first"

  local bundles=(connector/target/*-bundle.jar) built=4 folder=target
  [[ ${#bundles[@]} == 1 && -f "${bundles[0]}" ]] || fail "expected one bundle: ${bundles[*]}"
  if [[ "${bundles[0]}" == *-spark3.5-bundle.jar ]]; then
    built=3.5 folder=target/spark-3.5
  fi
  [[ "$built" == "$LINE" ]] || fail "${bundles[0]} is not for Spark $LINE"
  BUNDLE="$ROOT/${bundles[0]}"
  EXAMPLES="$ROOT/examples/$folder/lance-idx-examples.jar"
  S3_SERVER="$ROOT/connector/$folder/test-servers/s3proxy.jar"
}

# spark TOOL ARGUMENTS...: runs spark-submit or spark-sql with two executor JVMs, and $JARS or else the bundle.
# Its output is left in $SCRATCH/out and its log in $SCRATCH/log. Losing an executor is a failure,
# and so is a Rust panic in any of the JVMs.
spark() {
  local status=0
  (cd "$SCRATCH" && timeout 600 "$SPARK_HOME/bin/$1" \
    --master 'local-cluster[2,1,2048]' --jars "${JARS-$BUNDLE}" \
    --properties-file "$CI_DIR/spark.properties" "${@:2}") \
    >"$SCRATCH/out" 2>"$SCRATCH/log" </dev/null || status=$?
  if grep -q 'Lost executor' "$SCRATCH/log"; then
    status=1
  fi
  if grep -qs 'panicked at' "$SCRATCH/log" "$SPARK_HOME"/work/*/*/stderr; then
    status=1
  fi
  if ((status != 0)); then
    tail -n 80 "$SPARK_HOME"/work/*/*/stderr "$SCRATCH/log" "$SCRATCH/out" >&2 || true
  fi
  # Each executor leaves its copy of the bundle here.
  rm -rf "$SPARK_HOME/work"
  ((status == 0)) || fail "$* ended with status $status, lost an executor or printed a Rust panic"
}

# expect_output WHAT: the last run of Spark printed exactly what is on standard input.
expect_output() {
  diff -u - "$SCRATCH/out" || fail "$1"
  echo "ok: $1"
}

# expect_line WHAT PATTERN: the last run of Spark printed a line that matches.
expect_line() {
  grep -Eq -- "$2" "$SCRATCH/out" || fail "$1: no line matches '$2' in: $(cat "$SCRATCH/out")"
  echo "ok: $1"
}
