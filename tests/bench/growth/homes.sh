# shellcheck shell=bash
# Homes, their daemons, and the database servers that the cases share.
: "${work:?}" "${here:?}"

stop_children() {
  local child
  for child in $(jobs -p); do kill "$child" 2>/dev/null || true; done
  wait || true
}

# A job outlives its daemons, so one that a failed case left running is ended first.
stop_home() {
  etlctl status --status running 2>/dev/null | grep -o 'T\.\w*' | xargs -r -n 1 etlctl kill || true
  stop_children
}

start_server() {
  local folder=$work/$1 options=(--shared_buffers=1GB --max_wal_size=8GB --autovacuum=off)
  [[ ! -e $folder ]] || return 0
  [[ $1 == postgresql ]] || options=(--innodb-buffer-pool-size=1G --innodb-log-file-size=512M)
  mkdir "$folder"
  (umask 077 && openssl rand -hex 12 >"$folder/password")
  perl -MIO::Socket::INET -e 'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport' >"$folder/port"
  "$here/../../../scripts/test-database.sh" "$1" "$folder" "$(cat "$folder/port")" "${options[@]}" >"$folder/log" 2>&1 &
  until DATABASE=$1 client <<<'SELECT 1;' >/dev/null 2>&1; do
    kill -0 $! && sleep 0.2
  done
}

# The database's own client, with a script on standard input. SQLite's has a file of its own.
client() {
  case $DATABASE in
    sqlite) sqlite3 -bail peer.db ;;
    postgresql)
      PGPASSWORD=$(cat "$work/postgresql/password") \
        psql -XAtq -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$(cat "$work/postgresql/port")" -U etl etl
      ;;
    mariadb)
      MYSQL_PWD=$(cat "$work/mariadb/password") \
        mariadb --no-defaults --local-infile -N -h 127.0.0.1 -P "$(cat "$work/mariadb/port")" -u etl etl
      ;;
  esac
}

# import_script FILE... prints the client's commands that load the files into the table "theirs", in one transaction.
import_script() {
  echo 'BEGIN;'
  case $DATABASE in
    sqlite) printf '.import %s theirs\n' "$@" ;;
    postgresql) printf "\\\\copy theirs FROM '%s' (DELIMITER '|', NULL '')\n" "$@" ;;
    mariadb) printf "LOAD DATA LOCAL INFILE '%s' INTO TABLE theirs FIELDS TERMINATED BY '|';\n" "$@" ;;
  esac
  echo 'COMMIT;'
}

make_home() {
  local connections='{}' driver='PostgreSQL Unicode'
  export AUTO_HOME=$PWD/home DATABASE=sqlite
  if [[ $1 == postgresql || $1 == mariadb ]]; then
    DATABASE=$1
    [[ $1 == postgresql ]] || driver='MariaDB Unicode'
    connections="{\"warehouse\": {\"odbc\": \"Driver=$driver;Server=127.0.0.1;Port=$(cat "$work/$1/port");Database=etl\",
      \"user\": \"etl\", \"password_file\": \"$work/$1/password\"}}"
    client <<<'DROP TABLE IF EXISTS t, u, theirs, etl_ledger, etl_marks;' 2>/dev/null
  fi
  mkdir -p home/etc
  echo "{\"agent\": {\"listen\": \"127.0.0.1:0\"}, \"console\": {\"listen\": \"127.0.0.1:0\"}, \"keep\": {\"history\": 0},
    \"connections\": $connections}" >home/etc/etl.json
  etlctl init >/dev/null 2>&1
}

up() {
  etlctl up >up.log 2>&1 &
  etlctl ping >/dev/null
}

# table NAME COLUMNS
table() { etlctl sql - <<<"CREATE TABLE $1 ($2)" >/dev/null 2>&1; }
rows_in() { etlctl sql "SELECT COUNT(*) FROM $1" 2>/dev/null; }

# Postings in in.dat, and in the table t.
filled_table() {
  postings "$N" >in.dat
  table t "$POSTING${1:-}"
  etlctl load in.dat --table t >/dev/null 2>&1
}

# Writes the jobs on standard input, one a line, as jobs.json for the system T.
job_file() { { echo '{"system": "T", "jobs": [' && sed '$!s/$/,/' && echo ']}'; } >jobs.json; }
apply_jobs() { job_file && etlctl apply jobs.json >/dev/null; }

export DAY=2024-06-01
# run_until FIRST LAST [DATE]
run_until() { etlctl run "T.$1" --date "${3:-$DAY}" && etlctl wait "T.$2" --date "${3:-$DAY}" --timeout "${PATIENCE:-120}"; }
