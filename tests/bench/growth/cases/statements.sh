# shellcheck shell=bash
# SQL by etlctl and by Teradata's tools, and the steps that read tables.

sql_script() {
  table t 'id INTEGER, memo VARCHAR(20)'
  client <<<'CREATE TABLE theirs (id INTEGER, memo VARCHAR(20));'
  each "$N" "printf \"INSERT INTO t VALUES (%d, 'memo; %d');\n\", i, i" >script.sql
  { echo 'BEGIN;' && sed 's/INTO t/INTO theirs/' script.sql && echo 'COMMIT;'; } >theirs.sql
  timed 'etlctl sql' etlctl sql - <script.sql
  peer client client <theirs.sql
  { echo '.LOGON etl,x;' && echo 'BT;' && sed 'a .IF ERRORCODE <> 0 THEN .QUIT 12;' script.sql && echo 'ET;'; } >script.bteq
  timed bteq bteq <script.bteq
  peer client client <theirs.sql
  expect $((2 * N)) rows_in t
}
add_on_all sql_script 10000

sql_results() {
  filled_table
  client <<<"CREATE TABLE theirs ($POSTING); $(echo && import_script in.dat)"
  timed 'etlctl sql' etlctl sql 'SELECT * FROM t'
  expect "$N" lines_in said
  peer client client <<<'SELECT * FROM theirs;'
  timed 'etlctl sql --json' etlctl sql 'SELECT * FROM t' --json
  timed 'bteq .EXPORT' bteq <<<$'.LOGON etl,x;\n.EXPORT REPORT FILE=report.txt\nSELECT * FROM t;\n.EXPORT RESET'
  expect $((N + 2)) lines_in report.txt
  timed fexp fexp <<<$'.LOGON etl,x;\n.BEGIN EXPORT;\n.EXPORT OUTFILE out.dat MODE RECORD FORMAT TEXT;\nSELECT * FROM t;\n.END EXPORT;'
  expect "$N" lines_in out.dat
}
add_on_all sql_results 200000

teradata_loaders() {
  local names=(id account branch day amount memo) values
  values=$(printf ':%s,' "${names[@]}")
  postings "$N" >in.dat
  table t "$POSTING, PRIMARY KEY (id)"
  timed fastload fastload <<SCRIPT
LOGON etl,x;
SET RECORD VARTEXT "|";
DEFINE $(printf '%s (VARCHAR(60)), ' "${names[@]}" | sed 's/, $//') FILE=in.dat;
BEGIN LOADING t ERRORFILES e1, e2;
INSERT INTO t VALUES (${values%,});
END LOADING;
SCRIPT
  timed 'mload, a statement a record' mload <<END
.LOGON etl,x;
.BEGIN IMPORT MLOAD TABLES t;
.LAYOUT record;
$(printf '.FIELD %s * VARCHAR(60);\n' "${names[@]}")
.DML LABEL change;
UPDATE t SET branch = branch + 1000, memo = :memo WHERE id = :id;
.IMPORT INFILE in.dat FORMAT VARTEXT '|' LAYOUT record APPLY change;
.END MLOAD;
END
  expect "$N" rows_in 't WHERE branch >= 1000'
}
add_on_all teradata_loaders 20000

table_steps() {
  filled_table
  table u "$POSTING"
  apply_jobs <<'END'
{"name": "COPY", "steps": {"plugin": "copy", "from_table": "t", "table": "u"}}
{"name": "EXPORT", "steps": {"plugin": "export", "table": "t", "folder": "out", "deliver_as": "OUT"}}
{"name": "PARTS", "steps": {"plugin": "export", "table": "t", "folder": "parts", "deliver_as": "OUT", "rows_per_file": 200}}
{"name": "CHECK", "steps": {"plugin": "check", "table": "t", "checks": [{"unique": ["id"]}, {"not_null": ["day"]}, {"references": {"columns": ["id"], "table": "u", "to": ["id"]}}]}}
END
  up
  timed copy run_until COPY COPY
  timed export run_until EXPORT EXPORT
  timed 'export, 200 rows a file' run_until PARTS PARTS
  timed check run_until CHECK CHECK
  expect "$N" rows_in u
  expect "$N" lines_in home/out/OUT_20240601.dat
}
add_on_all table_steps 200000

sdk() {
  filled_table
  table u 'id BIGINT, memo VARCHAR(60)'
  cp "$BUILD/test-plugins/copy_rows.so" home/plugins/
  apply_jobs <<'END'
{"name": "BULK", "steps": {"plugin": "copy_rows", "by": "insert"}}
{"name": "EACH", "steps": {"plugin": "copy_rows", "by": "execute"}}
END
  up
  timed 'query, insert' run_until BULK BULK
  timed 'query, execute' run_until EACH EACH
  expect $((2 * N)) rows_in u
}
add_on_all sdk 20000
