#!/usr/bin/env bash
# Runs this example in a home of its own, which it makes anew.
# Usage: run.sh ETLCTL PLUGIN HOME
set -euo pipefail

etlctl=$(realpath "${1:?the path of etlctl}")
plugin=${2:?the path of rate_calls.so}
AUTO_HOME=$(realpath -m "${3:?a folder for the home}")
export AUTO_HOME
example=$(dirname "$0")

heading() { printf '\n== %s\n' "$*"; }

if [[ -e $AUTO_HOME ]]; then
  [[ -e $AUTO_HOME/.example ]] || { echo "$AUTO_HOME exists and was not made by this script" >&2; exit 1; }
  flock -n "$AUTO_HOME/lock/etlmaster.lock" true || { echo "the example is still running; stop it first" >&2; exit 1; }
  rm -rf "$AUTO_HOME"
fi
"$etlctl" init >/dev/null
touch "$AUTO_HOME/.example"
# Any free ports, so that it gets in nobody's way.
echo '{"agent": {"listen": "127.0.0.1:0"}, "console": {"listen": "127.0.0.1:0"}}' >"$AUTO_HOME/etc/etl.json"
cp "$plugin" "$AUTO_HOME/plugins/"
"$etlctl" sql - <"$example/ddl.sql"

heading "Applying the jobs"
"$etlctl" apply "$example" --note "the telecom example"

"$etlctl" up 2>"$AUTO_HOME/LOG/up.log" &
daemons=$!
trap 'kill "$daemons" 2>/dev/null; wait' EXIT
"$etlctl" ping --timeout 60 >/dev/null || { cat "$AUTO_HOME/LOG/up.log" >&2; exit 1; }

heading "Delivering three days, and a fourth whose control file miscounts its records"
for day in 20240601 20240602 20240603; do
  for source in cdr customer tariff; do
    "$etlctl" send "$source" "$example/data/${source}_$day.dat" --date "$day"
  done
done
head -n 20 "$example/data/cdr_20240603.dat" >"$AUTO_HOME/DATA/receive/cdr_20240604.dat"
echo "cdr_20240604.dat $(stat -c %s "$AUTO_HOME/DATA/receive/cdr_20240604.dat") 25" >"$AUTO_HOME/tmp/control"
mv "$AUTO_HOME/tmp/control" "$AUTO_HOME/DATA/receive/dir.CDR20240604"
"$etlctl" wait DW.DAILY_SUMMARY --date 20240603 --timeout 120
timeout 60 sh -c "while [ -e \"\$AUTO_HOME/DATA/receive/dir.CDR20240604\" ]; do sleep 0.05; done"

heading "What ran"
"$etlctl" history
heading "What was set aside"
"$etlctl" deliveries --set-aside
heading "Why the fourth day has no summary"
"$etlctl" why DW.DAILY_SUMMARY --date 20240604
heading "The summary: date, city, calls, seconds, fee"
"$etlctl" sql "SELECT * FROM daily_summary ORDER BY tx_date, city"

heading "Where the summary's city came from on the third day"
"$etlctl" lineage daily_summary.city --date 20240603

heading "To keep it running"
printf '  export AUTO_HOME=%q PATH=%q:%s\n' "$AUTO_HOME" "$(dirname "$etlctl")" "\$PATH"
echo "  etlctl up    # prints a link that signs you in to the console; Ctrl-C stops it"
