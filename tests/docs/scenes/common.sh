# shellcheck shell=bash
# Read before each page's scene, which prepares what the page takes for granted. A scene may define `afterwards`, to
# check what the page's blocks have done.

PATH=$BUILD_TREE/bin:$PATH
ln -s "$BUILD_TREE" build
ln -s "$SOURCE_TREE/include" include
# Its files are delivered to each job that has a source.
mkdir delivery
business_date=2024-06-30

afterwards() { :; }

# settings [MEMBERS]: those of the home, on free ports.
settings() {
  mkdir -p "$AUTO_HOME/etc"
  echo '{"agent": {"listen": "127.0.0.1:0"}, "console": {"listen": "127.0.0.1:0"}'"${1:+, $1}}" >"$AUTO_HOME/etc/etl.json"
}

# connection NAME: a member of "connections", for a SQLite file.
connection() { echo "\"$1\": {\"odbc\": \"Driver=SQLite3;Database=$HOME/$1.db\"}"; }

# data_source NAME: a DSN, for a SQLite file.
data_source() {
  export ODBCINI=$HOME/odbc.ini
  printf '[%s]\nDriver=SQLite3\nDatabase=%s\n' "$1" "$HOME/$1.db" >>"$ODBCINI"
}

# apply_jobs SYSTEM JOBS
apply_jobs() {
  echo "{\"system\": \"$1\", \"jobs\": [$2]}" >"$1.json"
  etlctl apply "$1.json"
}

start_daemons() {
  if ! etlctl ping --timeout 0 &>/dev/null; then
    etlctl up 2>>up.log &
    etlctl ping --timeout 60
  fi
}

# address_of agent|console
address_of() { sed -n "s/.*\"$1\".*\(127[0-9.:]*\).*/\1/p" "$AUTO_HOME/var/agent.json"; }

# The master reads them too, as it answers.
check_settings() {
  mkdir -p trial/etc
  cp "$1" trial/etc/etl.json
  echo '{"system": "NONE", "jobs": []}' >trial/none.json
  etlctl --home trial init
  etlctl --home trial apply trial/none.json --dry-run
}

# run_job JOB [SOURCE]
run_job() {
  local files
  mapfile -t files < <(find delivery -type f)
  if [[ -n ${2:-} ]]; then
    etlctl send "$2" "${files[@]}" --date "$business_date"
  elif [[ $(etlctl status "$1" --date "$business_date" --json) == '[]' ]]; then
    etlctl run "$1" --date "$business_date" --force
  fi
  etlctl wait "$1" --date "$business_date" --timeout 60
}

# A reader takes longer over a paragraph than the daemons do over this.
let_deliveries_move() {
  while [[ -d $AUTO_HOME/DATA && -n $(find "$AUTO_HOME"/DATA/{receive,process} -type f 2>&1) ]]; do sleep 0.01; done
}

# expect_rows QUERY ROW...
expect_rows() { etlctl sql "$1" | diff - <(printf '%s\n' "${@:2}"); }

# A job BIL.FEES that has run for 2024-06-01.
run_fees() {
  apply_jobs BIL '{"name": "FEES", "steps": [{"command": ["true"]}]}'
  start_daemons
  business_date=2024-06-01 run_job BIL.FEES
}
