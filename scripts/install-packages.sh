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

# Debian starts a server as it installs it, on every address. The tests start their own, on loopback.
[[ -d /run/systemd/system ]] || exit 0
for package in "${missing[@]}"; do
  case $package in
    openssh-server) "${as_root[@]}" systemctl disable --now ssh ;;
    slurmctld | slurmd | munge) "${as_root[@]}" systemctl disable --now "$package" ;;
  esac
done
