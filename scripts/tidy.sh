#!/usr/bin/env bash
# Runs clang-tidy on the C and C++ sources under the given paths, or on all. Most of its time goes into the libraries'
# headers, so the sources of a folder that share their flags are read as one unit. If names of theirs collide, each is
# read alone. A unit is skipped if it has passed before with the same content, headers, flags, checks and packages.
set -euo pipefail
cd "$(dirname "$0")/.."

export cache=${XDG_CACHE_HOME:-$HOME/.cache}/etlauto/tidy
mkdir -p "$cache"
flock "$cache" cmake --preset lint --log-level=WARNING >/dev/null
tools=$({ cat .clang-tidy; dpkg-query -W clang-tidy-19 'libstdc++*-dev' 'libboost1*-dev' nlohmann-json3-dev libgtest-dev; } | sha256sum)
export tools

# tidy_unit COMMAND SOURCE...
tidy_unit() {
  set -euo pipefail
  local command=$1 unit key report status=0
  shift
  unit=$PWD/$1
  if (($# > 1)); then
    unit=$PWD/build-lint/unit-$BASHPID.cpp
    printf '#include "%s"  // NOLINT(bugprone-suspicious-include)\n' "${@/#/$PWD/}" >"$unit"
  fi
  # Generated headers hold the checkout's path, which must not make a second checkout start cold.
  key=$({
    echo "$tools $* ${command//$PWD/}"
    eval "$command -MM $(printf %q "$unit")" | tr -s '\\ ' '\n' | grep -v -e ':$' -e '^$' -e /generated/ -e /build-lint/ | xargs cat
  } | sha256sum | cut -c1-40)
  [[ -e $cache/$key ]] || report=$(eval "clang-tidy-19 --quiet $(printf %q "$unit") -- ${command#* }" 2>&1) || status=$?
  (($# == 1)) || rm "$unit"
  if ((status != 0 && $# > 1)) && grep -q clang-diagnostic-error <<<"$report"; then
    echo "Reading $(dirname "$1") file by file, which is slow, because as one unit it gives:" >&2
    grep -m 5 clang-diagnostic-error <<<"$report" >&2
    status=0
    for source; do bash -c 'tidy_unit "$@"' - "$command" "$source" || status=1; done
  elif ((status != 0)); then
    grep -v 'warnings\? generated' <<<"$report"
  fi
  ((status == 0)) && touch "$cache/$key"
}
export -f tidy_unit

# One line for each unit, the largest first: its command, and then its sources, between tabs.
# shellcheck disable=SC2016
git ls-files --cached --others --exclude-standard -- "$@" | grep -E '\.(c|cpp)$' |
  jq -Rrn --arg root "$PWD/" --slurpfile built build-lint/compile_commands.json '
    ($built[0] | map({key: (.file | ltrimstr($root)), value: (.command | sub(" -o .*"; ""))}) | from_entries) as $commands
    | [inputs | {file: ., command: ($commands[.] // error("\(.) is not part of the build"))}]
    | group_by([.command, (.file | if test("^daemons/|formats/marks") then . else sub("/[^/]*$"; "") end)])
    | sort_by(-length)[] | [.[0].command, .[].file] | join("\t")' |
  xargs -r -d '\n' -n 1 -P "${JOBS:-$(nproc)}" bash -c 'IFS=$(printf "\t") read -ra unit <<<"$1" && tidy_unit "${unit[@]}"' -
