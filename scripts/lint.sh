#!/usr/bin/env bash
# Checks the format of all C and C++, the shell scripts, and then runs clang-tidy.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test lint
git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' | xargs -0 clang-format-19 --dry-run --Werror
git ls-files -z '*.sh' .ci/run 'config/debian/p*' | xargs -0 shellcheck
scripts/lint-console.sh
scripts/tidy.sh
