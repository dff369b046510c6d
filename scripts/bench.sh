#!/usr/bin/env bash
# Installs what is missing, builds, and runs the benchmarks of docs/performance.md: the parts that are named, or all.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A parts=(
  [growth]='growth'
  [sqlite]='load_bench sqlite load shapes upsert history memory'
  [postgresql]='load_bench postgresql load indexed generic upsert history memory wrapper'
  [mariadb]='load_bench mariadb load generic upsert history memory'
  [flows]='flow_bench group lookup sort kettle memory'
  [tables]='flow_tables_bench sqlite; flow_tables_bench postgresql; flow_tables_bench mariadb'
  [night]='night_bench dispatch idle latency drop burst large huge'
  [agent]='edge_bench'
  [console]='console_bench'
  [lineage]='lineage_bench'
  [import]='import_bench postgresql'
  [cluster]='cluster_bench overhead; cluster_bench queue'
)
growth() { tests/bench/growth/run.sh build; }

mapfile -t names < <(printf '%s\n' "${!parts[@]}" | sort)
(($#)) || set -- "${names[@]}"
for part in "$@"; do
  [[ ${parts[$part]:-} ]] || { echo "usage: $0 [PART...]; the parts are: ${names[*]}" >&2 && exit 2; }
  [[ $part != growth && $part != flows ]] || command -v duckdb >/dev/null ||
    { echo "$part needs DuckDB's program on PATH, as from conda-forge's duckdb-cli" >&2 && exit 1; }
done

scripts/install-packages.sh build test bench
cmake --preset test --log-level=WARNING >/dev/null
cmake --build build --parallel "$(nproc)" >&2
PATH=$PWD/build/test-bin:$PATH
for part in "$@"; do
  printf '\n## %s\n\n' "$part"
  eval "${parts[$part]}"
done
