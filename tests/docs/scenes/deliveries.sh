# shellcheck shell=bash
etlctl sql "CREATE TABLE cdr (id INTEGER)"
apply_jobs BIL '{"name": "LOAD", "source": "CDR", "steps": [{"plugin": "load", "table": "cdr"}]}'
mkdir out
echo 1 | tee cdr.dat >out/cdr.dat
echo 'cdr.dat 2 1' >out/dir.CDR.20240601
