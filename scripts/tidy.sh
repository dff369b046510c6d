#!/usr/bin/env bash
# Runs clang-tidy on the C and C++ sources under the given paths, or on all. A file is skipped if it has passed before with
# the same content, headers, flags, checks and packages.
set -euo pipefail
cd "$(dirname "$0")/.."

export cache=${XDG_CACHE_HOME:-$HOME/.cache}/etlauto/tidy
mkdir -p "$cache"
flock "$cache" cmake --preset lint --log-level=WARNING >/dev/null
tools=$({ cat .clang-tidy; dpkg-query -W clang-tidy-19 'libstdc++*-dev' 'libboost1*-dev' nlohmann-json3-dev libgtest-dev; } | sha256sum)
export tools

tidy_one() {
  set -euo pipefail
  local file=$1 command key
  command=$(jq -r --arg file "$PWD/$file" 'first(.[] | select(.file == $file) | .command)' build-lint/compile_commands.json)
  [[ -n $command ]] || { echo "$file is not part of the build" >&2; return 1; }
  # Generated headers hold the checkout's path, which must not make a second checkout start cold.
  key=$({
    echo "$tools $file ${command//$PWD/}"
    eval "${command% -o *} -MM $(printf %q "$file")" | tr -s '\\ ' '\n' | grep -v -e ':$' -e '^$' -e /generated/ | xargs cat
  } | sha256sum | cut -c1-40)
  [[ -e $cache/$key ]] && return
  clang-tidy-19 -p build-lint --quiet "$file" 2>&1 | { grep -v 'warnings\? generated' || true; }
  touch "$cache/$key"
}
export -f tidy_one

# shellcheck disable=SC2016
git ls-files --cached --others --exclude-standard -- "$@" | grep -E '\.(c|cpp)$' |
  xargs -r -d '\n' -n 1 -P "${JOBS:-$(nproc)}" bash -c 'tidy_one "$1"' -
