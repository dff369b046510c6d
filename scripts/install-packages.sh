#!/usr/bin/env bash
# Installs the Debian packages that are missing from the named lists in scripts/packages.
# Usage: scripts/install-packages.sh build|test|lint...
set -euo pipefail

# A package counts if an installed one provides it: other builds of Node.js bring their own npm, and conflict with Debian's.
# shellcheck disable=SC2016
present=$(dpkg-query -W -f '${db:Status-Status} ${Package},${Provides}\n' | sed -n 's/^installed //p' | tr -d ' ' | tr , '\n')
missing=()
for list in "$@"; do
  while read -r package; do
    grep -qxF "$package" <<<"$present" || missing+=("$package")
  done < <(grep -v '^\s*\(#\|$\)' "$(dirname "$0")/packages/$list.txt")
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing: ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
