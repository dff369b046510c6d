#!/usr/bin/env bash
# Installs what is missing and leaves release binaries in build/bin.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
cmake --preset release --log-level=WARNING >/dev/null
cmake --build build --parallel "$(nproc)"
