#!/usr/bin/env bash
# Checks the console's format and types, and runs ESLint.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/console-packages.sh
cd console
PATH=$PWD/node_modules/.bin:$PATH
prettier --check --log-level warn src testing
tsc --strict
eslint --max-warnings 0 src testing
