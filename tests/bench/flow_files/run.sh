#!/bin/bash
# Times the readers and writers of flows on call records, beside DuckDB and Miller where they are on PATH.
# Usage: run.sh ETLCTL FOLDER [ROWS]
set -euo pipefail
etlctl=$(realpath "$1")
mkdir -p "$2"
cd "$2"
rows=${3:-1000000}

timed() {
  local label=$1 start
  shift
  command -v "$1" >/dev/null || return 0
  start=$(date +%s%N)
  "$@" >out.log 2>&1 || { cat out.log && exit 1; }
  printf '%-24s %6d ms\n' "$label" $((($(date +%s%N) - start) / 1000000))
}

flow() {
  printf '{"steps": [%s]}' "$2" >flow.json
  timed "$1" "$etlctl" flow run flow.json
}

[[ -e calls.csv ]] || awk -v rows="$rows" 'BEGIN {
  print "id,caller,city,day,seconds,fee"
  for (i = 1; i <= rows; i++)
    printf "%d,139%08d,city %d,2024-01-%02d,%d,%d.%02d\n", i, i * 7919 % 1e8, i % 300, i % 28 + 1, i % 3600, i % 50, i % 100
}' >calls.csv
fields='"fields": ["id integer", "caller varchar(11)", "city varchar(10)", "day date", "seconds integer", "fee decimal(12,2)"]'
csv='{"read": "calls.csv", "format": "csv", "header": true, '$fields'}'
columns="columns = {id: bigint, caller: varchar, city: varchar, day: date, seconds: bigint, fee: 'decimal(12,2)'}"

for pair in json:jsonl json:json xml:xml excel:xlsx dbase:dbf rows:rows; do
  format=${pair%:*} file=calls.${pair#*:}
  flow "write $file" "$csv, {\"write_$format\": \"$file\"}"
  flow "read $file" "{\"read_$format\": \"$file\"$([[ $format == rows ]] || echo ", $fields")}"
done
flow "read calls.csv" "$csv"
flow "copy calls.csv" "$csv"', {"write": "copy.csv", "format": "csv", "header": true, "for_spreadsheet": false}'
flow "script" "$csv"', {"script": "row.minutes = Math.ceil(row.seconds / 60);", "fields": ["minutes integer"]}'

field() { printf '<field><name>%s</name><type>%s</type><format>%s</format></field>' "$@"; }
listed="<fields>$(field id Integer '#' caller String '' city String '' day Date yyyy-MM-dd seconds Integer '#' fee Number 0.00)</fields>"
common="<separator>,</separator><enclosure>\"</enclosure><header>Y</header>$listed"
cat >copy.ktr <<XML
<transformation><order><hop><from>in</from><to>out</to><enabled>Y</enabled></hop></order>
<step><name>in</name><type>CsvInput</type><filename>calls.csv</filename>$common</step>
<step><name>out</name><type>TextFileOutput</type><file><name>kettle.csv</name></file>$common</step></transformation>
XML
timed "copy calls.csv by .ktr" "$etlctl" flow run copy.ktr
cmp calls.csv copy.csv
cmp calls.csv kettle.csv

timed "DuckDB write jsonl" duckdb -c "copy (from read_csv('calls.csv', $columns)) to 'duck.jsonl'"
for file in calls.jsonl calls.json; do
  timed "DuckDB read $file" duckdb -c "select max(columns(*)) from read_json('$file', $columns)"
done
timed "DuckDB copy csv" duckdb -c "copy (from read_csv('calls.csv', $columns)) to 'duck.csv'"
timed "Miller write jsonl" mlr --icsv --ojsonl cat calls.csv
timed "Miller read jsonl" mlr --ijsonl --ojson count calls.jsonl
