#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest, as in: scripts/test.sh -L unit_tests
# PRESET=asan or PRESET=tsan runs them under sanitizers.
set -euo pipefail
cd "$(dirname "$0")/.."

preset=${PRESET:-test}
folder=build
[[ $preset == test ]] || folder=build-$preset

scripts/install-packages.sh build test
cmake --preset "$preset" --log-level=WARNING >/dev/null
cmake --build "$folder" --parallel "$(nproc)"
ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
