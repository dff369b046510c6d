#!/usr/bin/env bash
# Builds build/etlauto_<version>_<architecture>.deb.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh package
scripts/build.sh
cd build && umask 022 && cpack
