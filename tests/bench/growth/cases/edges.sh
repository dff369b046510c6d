# shellcheck shell=bash
# The folders, the agent's port and the HTTP API.

loader() { table t "$POSTING" && apply_jobs <<<'{"name": "A", "source": "S", "steps": {"plugin": "load", "table": "t", "date_column": "day", "columns": ["id", "account", "branch", "", "amount", "memo"]}}'; }
await() { etlctl wait T.A --date "$DAY" --timeout "${PATIENCE:-120}"; }

# Renames all of the folder "ready" into receive, control files last.
drop() {
  find ready -type f ! -name 'dir.*' -exec mv -t home/DATA/receive {} +
  find ready -type f | sort | xargs mv -t home/DATA/receive
  await
}

deliver_many_files() {
  loader
  mkdir ready
  postings $((3 * N)) | split -l 3 -a 5 - ready/part
  find ready -type f -printf '%f %s 3\n' >listing
  mv listing "ready/dir.S${DAY//-/}"
  up
  timed 'drop to complete' drop
  timed rerun rerun_and_wait
  expect $((3 * N)) rows_in t
}
rerun_and_wait() { etlctl rerun T.A --date "$DAY" && await; }
add deliver_many_files 5000

deliver_many_dates() {
  apply_jobs <<<'{"name": "A", "source": "S", "steps": {"command": ["true"]}}'
  mkdir ready
  each "$N" "print \"$DAY - \" (i - 1) \" days\"" | date -f - +%Y%m%d |
    awk '{ file = "ready/" $1; print $1 > file; close(file); file = "ready/dir.S" $1; print $1, 9, 1 > file; close(file) }'
  up
  timed 'drop to complete' drop
  timed deliveries etlctl deliveries
  expect "$N" grep -c complete said
  timed clean etlctl clean
}
add deliver_many_dates 1000

deliver_beside_clutter() {
  loader
  (cd home/DATA/receive && seq -f 'stray%.0f.dat' "$N" | xargs touch)
  up
  timed 'twenty deliveries' send_days
}
send_days() {
  local back
  for back in {19..0}; do
    postings $((back + 1)) >in.dat
    etlctl send S in.dat --date "$(date -d "$DAY - $back days" +%F)"
    etlctl wait T.A --date "$(date -d "$DAY - $back days" +%F)"
  done
}
add deliver_beside_clutter 20000

address() { sed -E "s/.*\"$1\": ?\"([^\"]*)\".*/\1/" <<<"$(tr -d '\n' <home/var/agent.json)"; }
http() { timed "HTTP ${1%%\?*}" curl -sSf -H "Authorization: Bearer $ETL_TOKEN" "$(address console)/$1"; }

remote_lists() {
  { echo '{"name": "J0", "virtual": true}' &&
    each "$N" 'printf "{\"name\": \"J%d\", \"virtual\": true, \"after\": \"J%d\"}\n", i, (i - 1) / 8'; } | job_file
  ETL_TOKEN=$(etlctl token create bench --role admin)
  export ETL_TOKEN
  up
  timed 'TCP apply' etlctl --agent "$(address agent)" apply jobs.json
  run_until J0 "J$N" >/dev/null 2>&1
  timed 'TCP status' etlctl --agent "$(address agent)" status --date "$DAY"
  expect $((N + 1)) grep -c "$DAY" said
  http "api/status?date=$DAY"
  http api/jobs/list
  http "api/history?date=$DAY"
  http api/report
  http metrics
}
add remote_lists 20000

long_log() {
  apply_jobs <<<"{\"name\": \"A\", \"steps\": {\"command\": [\"seq\", \"-f\", \"line %.0f of the log\", \"$N\"]}}"
  ETL_TOKEN=$(etlctl token create bench --role viewer)
  export ETL_TOKEN
  up
  run_until A A >/dev/null 2>&1
  timed logs etlctl logs T.A --date "$DAY"
  peer cat cat home/LOG/T/*/*.log
  timed 'TCP logs' etlctl --agent "$(address agent)" logs T.A --date "$DAY"
  expect "$N" grep -c '^line' said
}
add long_log 2000000
