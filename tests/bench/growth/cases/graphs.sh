# shellcheck shell=bash
# The scheduler and the operators' commands. Jobs are virtual, so that starting processes hides nothing.

# graph AFTER: the jobs J0 to J$N. The awk statements leave in `after` what the job i follows.
graph() {
  { echo '{"name": "J0", "virtual": true}' &&
    each "$N" "$1"'; printf "{\"name\": \"J%d\", \"virtual\": true, \"after\": [%s]}\n", i, after'; } | job_file
  up
  timed apply etlctl apply jobs.json
  etlctl hold T.J0 >/dev/null
  etlctl run T.J0 --date "$DAY" >/dev/null
  timed why etlctl why "T.J$N" --date "$DAY"
  timed forecast etlctl forecast "$DAY"
  timed graph etlctl graph
  timed 'a night' night
  timed status etlctl status --date "$DAY"
  expect $((N + 1)) grep -c 'done' said
  timed 'rerun --downstream' rerun_all
  timed skip etlctl skip T.J0 --date 2024-06-02
  timed 'jobs export' etlctl jobs export exported
}
night() { etlctl release T.J0 && etlctl wait "T.J$N" --date "$DAY" --timeout "${PATIENCE:-120}"; }
rerun_all() { etlctl rerun T.J0 --date "$DAY" --downstream && etlctl wait "T.J$N" --date "$DAY" --timeout "${PATIENCE:-120}"; }

graph_deep() { graph 'after = "\"J" (i - 1) "\""'; }
add graph_deep 10000

graph_wide() { graph 'after = "\"J0\""; if (i == n) for (j = 1; j < n; j++) after = after ",\"J" j "\""'; }
add graph_wide 10000

graph_dense() { graph 'after = "\"J" (i - 1) "\""; for (j = 2; j <= 30 && j <= i; j++) after = after ",\"J" (i - j) "\""'; }
add graph_dense 3000

many_dates() {
  local first
  first=$(date -d "$DAY - $((N - 1)) days" +%F)
  { echo '{"name": "J0", "virtual": true, "frequency": "daily"}' &&
    each 3 'printf "{\"name\": \"J%d\", \"virtual\": true, \"after\": \"J%d\"}\n", i, i - 1' &&
    echo '{"name": "MONTH", "virtual": true, "after": {"job": "J3", "dates": "month"}}'; } | apply_jobs
  up
  timed backfill backfill "$first"
  timed history etlctl history T.MONTH
  timed 'rerun --dry-run' etlctl rerun T.J0 --from "$first" --to "$DAY" --downstream --dry-run
  timed backup etlctl backup copy.db
}
backfill() { etlctl backfill T.J0 --from "$1" --to "$DAY" && etlctl wait T.MONTH --date "$DAY" --timeout "${PATIENCE:-120}"; }
add many_dates 3000

many_steps() {
  table t 'id INTEGER'
  apply_jobs <<END
{"name": "COMMANDS", "steps": [$(list "$N" '{"command": ["true"]}')]}
{"name": "SQL", "steps": [$(list "$N" '{"plugin": "sql", "sql": "INSERT INTO t VALUES (@)"}')]}
END
  up
  timed commands run_until COMMANDS COMMANDS
  timed 'sql steps' run_until SQL SQL
  expect "$N" rows_in t
}
add many_steps 200

lineage_of_sql() {
  table t "$(list "$N" 'c@ INTEGER')"
  table u "$(list "$N" 'c@ INTEGER')"
  apply_jobs <<<"{\"name\": \"A\", \"steps\": {\"plugin\": \"sql\", \"sql\":\
    \"INSERT INTO u SELECT * FROM (SELECT $(list "$N" 'a.c@ + b.c@ AS d@') FROM t a JOIN t b ON a.c1 = b.c1) x\"}}"
  up
  timed 'run, and derive' derived
  timed lineage etlctl lineage u
  timed mapping etlctl mapping T.A
}
derived() {
  run_until A A
  until etlctl lineage "u.c$N" 2>&1 | grep -q "t.c$N"; do sleep 0.01; done
}
add lineage_of_sql 1000
