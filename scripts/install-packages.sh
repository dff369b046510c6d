#!/usr/bin/env bash
# Installs the Debian packages that are missing from the named lists in scripts/packages.
# Usage: scripts/install-packages.sh build|test|lint...
set -euo pipefail

missing=()
for list in "$@"; do
  while read -r package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done < <(grep -v '^\s*\(#\|$\)' "$(dirname "$0")/packages/$list.txt")
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing: ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
