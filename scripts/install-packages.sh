#!/usr/bin/env bash
# Installs the Debian packages that are missing from the named lists in scripts/packages.
# Usage: scripts/install-packages.sh LIST...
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

# Debian starts a server as it installs it, on every address, and again at each boot. The tests start their own.
services=()
for package in "${missing[@]}"; do
  case $package in
    openssh-server) services+=(ssh) ;;
    slurmctld | slurmd | munge) services+=("$package") ;;
    # Not if it also starts the servers of another release.
    postgresql-15) grep -qx postgresql-common <<<"$present" || services+=(postgresql) ;;
  esac
done
environment=(DEBIAN_FRONTEND=noninteractive)
# With this, systemctl starts nothing.
((${#services[@]} == 0)) || environment+=(SYSTEMD_OFFLINE=1)

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing: ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env "${environment[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
for service in "${services[@]}"; do "${as_root[@]}" update-rc.d "$service" disable; done
