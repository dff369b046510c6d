#!/usr/bin/env bash
# Brings console/node_modules up to date with the lock file. Does nothing, and needs no network, if it is.
set -euo pipefail
cd "$(dirname "$0")/../console"

exec 3<.
flock 3
installed=node_modules/.installed-lock.json
cmp -s package-lock.json "$installed" && exit
npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
cp package-lock.json "$installed"
