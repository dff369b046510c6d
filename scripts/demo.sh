#!/usr/bin/env bash
# Installs what is missing, builds, and runs the telecom example for three days in ./demo-home.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
exec config/examples/telecom/run.sh build/bin/etlctl build/examples/rate_calls.so demo-home
