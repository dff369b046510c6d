#!/usr/bin/env bash
# Times each feature, through the programs that users call, at a size, a tenth of it and a hundredth.
# Usage: run.sh BUILD_FOLDER [PATTERN...]    A pattern chooses cases by name, as in 'load_*'.
set -euo pipefail

build=$(realpath "$1")
shift
here=$(realpath "$(dirname "$0")")
export PATH=$build/bin:$build/lib/etlauto/teradata:$PATH LC_ALL=C.UTF-8
work=$(mktemp -d)
chmod 711 "$work"
trap 'stop_children; rm -rf "$work"' EXIT

# shellcheck source=/dev/null
for part in "$here"/{timing,samples,homes}.sh "$here"/cases/*.sh; do source "$part"; done

chosen() {
  local name=$1 pattern
  shift
  for pattern in "${@:-*}"; do
    # shellcheck disable=SC2053
    [[ $name != $pattern ]] || return 0
  done
  return 1
}

failed=0
print_heading
while read -r -u 3 name size command; do
  chosen "$name" "$@" || continue
  case $name in *_postgresql | *_mariadb) start_server "${name##*_}" ;; esac
  : >"$work/times"
  for n in $((size >= 200 ? size / 100 : 2)) $((size / 10)) "$size"; do
    mkdir "$work/case"
    set +e
    (
      set -e
      trap stop_home EXIT
      cd "$work/case"
      export N=$n LARGEST=$size BUILD=$build
      make_home "${name##*_}"
      eval "$command"
    ) </dev/null
    code=$?
    set -e
    rm -rf "$work/case"
    ((code == 0)) || { failed=1 && echo "FAILED: $name at size $n" >&2 && break; }
  done
  print_rows "$name" "$size"
done 3<"$work/cases"
exit "$failed"
