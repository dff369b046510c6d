#!/usr/bin/env bash
# Installs what is missing, builds the fuzzers, and runs each for a time under ASan and UBSan.
# Usage: scripts/fuzz.sh [SECONDS] [TARGET...]    The defaults are 600 seconds and all of tests/fuzz/targets.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=600
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
targets=("$@")
((${#targets[@]})) || mapfile -t targets < <(basename -s .cpp tests/fuzz/targets/*.cpp)
for target in "${targets[@]}"; do
  [[ -e tests/fuzz/targets/$target.cpp ]] && continue
  echo "There is no target $target; there are: $(basename -s .cpp tests/fuzz/targets/*.cpp | xargs)" >&2
  exit 2
done

scripts/install-packages.sh build fuzz
cmake --preset fuzz --log-level=WARNING >/dev/null
cmake --build build-fuzz --parallel "${JOBS:-$(nproc)}" --target "${targets[@]/#/fuzz_}"

# The cases of the flow and Kettle tests use nearly every step, so they serve as further seeds.
add_test_cases() {
  for kind in flow kettle; do
    jq -c '.[] | {flow, rows, steps, params} | del(.[] | nulls)' tests/$kind/cases/*.json |
      awk -v kind=$kind -v stem="$1/$kind" '{ print kind "\n" $0 > (stem NR); close(stem NR) }'
  done
}

# The corpus stays in the build folder, so a later run goes on from it. A small quarantine makes runs faster.
export ASAN_OPTIONS=${ASAN_OPTIONS:-quarantine_size_mb=16:external_symbolizer_path=/usr/bin/addr2line}
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
status=0
for target in "${targets[@]}"; do
  folder=build-fuzz/runs/$target
  mkdir -p "$folder/corpus"
  [[ $target != flow_file ]] || add_test_cases "$folder/corpus"
  if "build-fuzz/bin/fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=10 -rss_limit_mb=2048 -print_funcs=0 \
    -dict="tests/fuzz/seeds/$target.dict" -artifact_prefix="$folder/" "$folder/corpus" "tests/fuzz/seeds/$target" \
    >"$folder/log" 2>&1; then
    awk -v name="$target" '$2 == "DONE" { print name ": " substr($1, 2) " inputs, " $4 " edges, nothing found" }' "$folder/log"
  else
    grep -av '^#[0-9]' "$folder/log" | tail -n 60 >&2
    echo "$target: FAILED; see $folder/log"
    status=1
  fi
done
exit $status
