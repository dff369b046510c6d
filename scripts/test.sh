#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest, as in: scripts/test.sh -L unit_tests
# PRESET=asan or PRESET=tsan runs them under sanitizers: the suites below, unless arguments choose others.
set -euo pipefail
cd "$(dirname "$0")/.."

preset=${PRESET:-test}
folder=build
packages=(build test)
runner=()
if [[ $preset != test ]]; then
  threaded='system|edge|data|flow|kettle_job'
  case $preset in
    asan) suites="$threaded|unit|conformance|runner|flow_file|kettle|mask|teradata|derive|lineage|transfer|legacy" ;;
    tsan) suites=$threaded ;;
    *) echo "PRESET is asan or tsan, not $preset" >&2 && exit 2 ;;
  esac
  (($# > 0)) || set -- -L "^($suites)_tests$"
  folder=build-$preset
  packages+=(sanitize)
  runner=(scripts/sanitized.sh)
fi

scripts/install-packages.sh "${packages[@]}"
cmake --preset "$preset" --log-level=WARNING >/dev/null
cmake --build "$folder" --parallel "$(nproc)"
"${runner[@]}" ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
