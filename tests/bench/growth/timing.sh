# shellcheck shell=bash
# What a case is written with. It runs in an empty folder with a new home, and $N is its size.
: "${work:?}"

# add NAME SIZE [COMMAND] declares a case; by default the command is the function of that name.
add() { echo "$1 $2 ${3:-$1}" >>"$work/cases"; }

# The same on each database. The name's last part chooses the warehouse.
add_on_all() {
  add "${1}_sqlite" "$2" "$1"
  add "${1}_postgresql" "$2" "$1"
  add "${1}_mariadb" $(($2 / 2)) "$1"
}

record() {
  local kind=$1 label=$2 began
  shift 2
  began=${EPOCHREALTIME/./}
  if [[ $(type -t "$1") == function ]]; then
    : >peak
    "$@" >said 2>complaint
  else
    /usr/bin/time -f '%M\t%U\t%S' -o peak timeout "${PATIENCE:-120}" "$@" >said 2>complaint ||
      { echo "$label: exit code $?: $(tail -c 600 said complaint)" >&2 && return 1; }
  fi
  printf '%s\t%s\t%s\t%s\t%s\n' "$kind" "$label" "$N" $((${EPOCHREALTIME/./} - began)) "$(cat peak)" >>"$work/times"
}

# timed LABEL COMMAND... leaves its output in the file "said".
timed() { record ours "$@"; }

# peer NAME COMMAND... does the work of the last timed command with another tool, at the largest size.
peer() { ((N != LARGEST)) || record peer "$@"; }

# expect VALUE COMMAND... fails the case unless the command prints that.
expect() {
  local wanted=$1 got
  shift
  got=$("$@")
  [[ $got == "$wanted" ]] || { echo "$*: expected $wanted, got ${got:0:300}" >&2 && return 1; }
}

lines_in() { wc -l <"$1"; }

print_heading() {
  echo '| Case | Timed | Size | A hundredth, ms | A tenth, ms | Whole, ms | Growth | CPU, ms | MB | Peer, ms | Ratio |'
  echo '|---|---|--:|--:|--:|--:|--:|--:|--:|---|--:|'
}

print_rows() {
  awk -F '\t' -v name="$1" -v size="$2" '
    $1 == "ours" { last = $2; if (!turns[last]++) order[++count] = last; ms[last, turns[last]] = $4 / 1000 }
    $1 == "ours" { used[last] = $5 ? sprintf("%.0f | %.0f", 1000 * ($6 + $7), $5 / 1024) : " | " }
    $1 == "peer" { peer[last] = $2; peer_ms[last] = $4 / 1000 }
    END {
      for (i = 1; i <= count; i++) {
        k = order[i]
        printf "| %s | %s | %d | %.0f | %.0f | %.0f | %.1f | %s | %s | %s |\n", name, k, size, ms[k, 1], ms[k, 2], ms[k, 3],
          ms[k, 2] ? ms[k, 3] / ms[k, 2] : 0, used[k],
          k in peer ? sprintf("%s %.0f", peer[k], peer_ms[k]) : "", k in peer ? sprintf("%.1f", peer_ms[k] / ms[k, 3]) : ""
      }
    }' "$work/times"
}
