# Sourced by the launchers. `launch CLASS ARGUMENTS...` compiles the project and runs a class of
# the dev module in the caller's working directory.
launch() {
  local dev java="${JAVA_HOME:+$JAVA_HOME/bin/}java" tool output
  dev="$(CDPATH= cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)"
  for tool in "$java" mvn; do
    if ! command -v "$tool" >/dev/null; then
      echo "Can't find $tool. Install JDK 17 or later and Maven." >&2
      exit 1
    fi
  done

  echo "Building..." >&2
  if ! output="$(mvn -B -q -Dquick -DskipTests -f "$dev/../pom.xml" -Plaunch -pl dev -am compile 2>&1)"; then
    echo "$output" >&2
    exit 1
  fi

  export SPARK_LOCAL_IP=127.0.0.1 LANCE_LOG="${LANCE_LOG:-error}"
  exec "$java" "@$dev/target/jvm.args" "-Dlanceidx.dev=$dev" \
    -cp "$dev/target/classes:$(cat "$dev/target/launch.classpath")" "$@"
}
