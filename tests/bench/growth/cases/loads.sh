# shellcheck shell=bash
# etlctl load, beside each database's own loader.

# loaded COLUMNS ROWS FILE...
loaded() {
  local columns=$1 rows=$2
  shift 2
  table t "$columns"
  timed load etlctl load "$@" --table t
  expect "$rows" rows_in t
  client <<<"CREATE TABLE theirs ($columns);"
  import_script "$@" >import.sql
  peer client client <import.sql
}

load_postings() { postings "$N" >in.dat && loaded "$POSTING" "$N" in.dat; }
add_on_all load_postings 400000

load_wide_rows() {
  each "$N" 'for (c = 1; c < 1000; c++) printf "%d|", r(1000); print i' >in.dat
  loaded "$(list 1000 'c@ INTEGER')" "$N" in.dat
}
add_on_all load_wide_rows 4000

load_many_columns() {
  each 200 "for (c = 1; c < $N; c++) printf \"%d|\", r(1000); print i" >in.dat
  loaded "$(list "$N" 'c@ INTEGER')" 200 in.dat
}
add load_many_columns 2000

load_long_text() {
  each 50 "s = \"a long memo \" i; while (length(s) < $N) s = s \" \" s; print i \"|\" substr(s, 1, $N - 1) \".\"" >in.dat
  loaded "id INTEGER, memo $([[ $DATABASE == mariadb ]] && echo LONGTEXT || echo TEXT)" 50 in.dat
}
add_on_all load_long_text 2000000

load_mostly_null() {
  each "$N" 'printf "%d", i; for (c = 1; c <= 100; c++) printf "|%s", r(50) ? "" : "v" r(99); print ""' >in.dat
  loaded "id INTEGER, $(list 100 'c@ VARCHAR(9)')" "$N" in.dat
}
add_on_all load_mostly_null 100000

load_tiny_files() {
  postings $((3 * N)) | split -l 3 -a 5 - part
  loaded "$POSTING" $((3 * N)) part*
}
add_on_all load_tiny_files 10000

load_rejects() {
  postings "$N" | sed '2~2s/|2024-/|2024-9/' >in.dat
  table t "$POSTING"
  timed 'half are bad' etlctl load in.dat --table t --max-rejects 100%
  expect $((N / 2)) rows_in t
}
add load_rejects 400000

load_refused() {
  postings "$N" >in.dat
  table t "$POSTING, CHECK (id % 20 <> 0)"
  timed 'the table refuses 5%' etlctl load in.dat --table t --max-rejects 100%
  expect $((N - N / 20)) rows_in t
}
add_on_all load_refused 20000

load_formats() {
  postings "$N" >in.dat
  table t "$POSTING"
  local load=(etlctl load --table t --mode replace)
  sed 's/"/""/g; s/|/","/g; s/.*/"&"\r/' in.dat >in.csv
  timed 'quoted CSV' "${load[@]}" in.csv --format csv
  client <<<"CREATE TABLE theirs ($POSTING);"
  peer client client <<<'.import --csv in.csv theirs'
  timed 'inferred types' etlctl load in.csv --table u --format csv --create
  awk -F '|' '{ printf "%9s%16s%4s%10s%12s%-60s\n", $1, $2, $3, $4, $5, $6 }' in.dat >in.txt
  timed 'fixed width' "${load[@]}" in.txt --format fixed --option 'widths=[9, 16, 4, 10, 12, 60]'
  sed 's/|/|@|/g; s/payment/付款/' in.dat | iconv -t GB18030 >in.gb
  timed 'GB18030, long delimiter' "${load[@]}" in.gb --encoding gb18030 --delimiter '|@|'
  iconv -t UTF-16 in.dat >in.u16
  timed UTF-16 "${load[@]}" in.u16 --encoding utf-16
  gzip -1 in.dat
  timed gzip "${load[@]}" in.dat.gz
  expect "$N" rows_in t
}
add load_formats 400000

load_merges() {
  filled_table ', PRIMARY KEY (id)'
  sed '1~2s/payment/refund/' in.dat >changed.dat
  timed upsert etlctl load changed.dat --table t --mode upsert --key id
  cat in.dat changed.dat >twice.dat
  timed 'replace, keys twice' etlctl load twice.dat --table t --mode replace --key id
  table u "$POSTING, start_date DATE, end_date DATE"
  timed 'history, first day' etlctl load in.dat --table u --mode history --key id --date 2024-06-01
  timed 'history, no index' etlctl load changed.dat --table u --mode history --key id --date 2024-06-02
  expect $((N + N / 2)) rows_in u
  table theirs "$POSTING"
  etlctl load in.dat --table theirs >/dev/null 2>&1
  timed 'upsert, no index' etlctl load changed.dat --table theirs --mode upsert --key id
  expect $((N / 2)) rows_in "theirs WHERE memo LIKE 'refund%'"
}
add_on_all load_merges 60000
