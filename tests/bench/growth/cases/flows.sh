# shellcheck shell=bash
# Flows by etlctl, beside DuckDB.

reading() { echo "{\"read\": \"$1\", \"fields\": $(fields_of "${2:-$POSTING}")${3:+, \"name\": \"$3\"}}"; }

# flow LABEL STEPS
flow() {
  echo "[$2]" >flow.json
  timed "$1" etlctl flow run flow.json
}

# reshape LABEL STEPS [QUERY] takes in.dat to out.dat. The query does the same on t, and must give as many rows.
reshape() {
  flow "$1" "$(reading in.dat "${COLUMNS_IN:-}"), $2, {\"write\": \"out.dat\"}"
  [[ ${3:-} && $N == "$LARGEST" ]] || return 0
  peer DuckDB duckdb -c "CREATE VIEW t AS FROM $(duck_file in.dat "${COLUMNS_IN:-$POSTING}");
    COPY ($3) TO 'duck.dat' (DELIMITER '|', HEADER false)"
  expect "$(lines_in duck.dat)" lines_in out.dat
}

flow_operators() {
  postings "$N" >in.dat
  local other
  other=$(reading in.dat '' b)
  reshape copy '{"pass": true}' 'FROM t'
  reshape arithmetic '{"select": ["id", "a = round(amount * 1.06 / 7, 2)", "m = month_end(day)"]}' \
    'SELECT id, round(amount * 1.06 / 7, 2), last_day(day) FROM t'
  local text="upper(memo) || lpad(substr(account, 3, 5), 8, '0') || replace(memo, 'pay', 're')"
  reshape text "{\"select\": [\"a = $text\"]}" "SELECT $text FROM t"
  reshape patterns "{\"select\": [\"a = regexp_extract(memo, '([0-9]+) to', 1)\", \"h = md5(memo)\"]}" \
    "SELECT regexp_extract(memo, '([0-9]+) to', 1), md5(memo) FROM t"
  reshape 'group, many keys' '{"group": ["account"], "totals": ["n = count()", "s = sum(amount)", "m = max(memo)"]}' \
    'SELECT account, count(*), sum(amount), max(memo) FROM t GROUP BY ALL'
  reshape 'median, count_distinct' '{"group": ["branch"], "totals": ["m = median(amount)", "d = count_distinct(account)"]}' \
    'SELECT branch, median(amount), count(DISTINCT account) FROM t GROUP BY ALL'
  reshape unique '{"unique": []}' 'SELECT DISTINCT * FROM t'
  reshape 'sort, alike texts' '{"sort": ["memo desc"]}' 'FROM t ORDER BY memo DESC'
  reshape 'join, both large' "$other, {\"join\": \"inner\", \"with\": \"b\", \"on\": [\"id\"], \"take\": [\"note = memo\"]}" \
    'SELECT t.*, b.memo FROM t JOIN t b USING (id)'
  reshape compare "$other, {\"compare\": \"change\", \"with\": \"b\", \"on\": [\"id\"]}" \
    'SELECT t.*, t = b FROM t FULL JOIN t b USING (id) ORDER BY id'
  reshape split_rows '{"split_rows": "memo", "delimiter": " ", "into": "word"}' "SELECT *, unnest(string_split(memo, ' ')) FROM t"
  reshape pivot "{\"calculate\": [\"m = month(day)\"]}, {\"pivot\": \"m\", \"by\": [\"account\"],
    \"columns\": [$(list 12 '{"when": @, "total": "m@ = sum(amount)"}')]}" \
    "SELECT account, $(list 12 'sum(amount) FILTER (month(day) = @)') FROM t GROUP BY ALL"
  reshape script '{"script": "row.fee = row.branch * 2;", "fields": ["fee integer"]}'
  flow 'half are rejected' "$(reading in.dat), {\"fail_if\": \"id % 2 = 0\", \"reason\": \"'even'\", \"max_errors\": \"100%\"}"
}
add flow_operators 500000

flow_wide_rows() {
  each "$N" 'for (c = 1; c < 1000; c++) printf "%s|", r(3) ? "" : r(1000); print i' >in.dat
  COLUMNS_IN=$(list 1000 'c@ INTEGER' | sed 's/,/, /g')
  reshape copy '{"pass": true}' 'FROM t'
  reshape sort '{"sort": ["c1", "c2"]}' 'FROM t ORDER BY c1, c2'
}
add flow_wide_rows 10000

flow_long_text() {
  each "$N" 's = "memo " r(1e6); while (length(s) < 50000) s = s " " s; print i "|" s' >in.dat
  COLUMNS_IN='id INTEGER, memo VARCHAR(200000)'
  reshape upper '{"calculate": ["memo = upper(memo)"]}' 'SELECT id, upper(memo) FROM t'
  reshape sort '{"sort": ["memo"]}' 'FROM t ORDER BY memo'
}
add flow_long_text 1000

flow_tiny_files() {
  postings $((3 * N)) | split -l 3 -a 5 - part
  flow copy "$(reading 'part*'), {\"write\": \"out.dat\"}"
  peer DuckDB duckdb -c "COPY (FROM $(duck_file 'part*' "$POSTING")) TO 'duck.dat'"
  expect $((3 * N)) lines_in out.dat
}
add flow_tiny_files 10000

flow_many_steps() {
  postings 20000 >in.dat
  reshape deep "$(list "$N" '{"calculate": ["branch = branch + @"]}')"
  reshape wide "{\"pass\": true, \"name\": \"top\"}, $(list "$N" '{"filter": "branch = @", "from": "top", "name": "f@"}'),
    {\"pass\": true, \"from\": [$(list "$N" '"f@"')]}"
}
add flow_many_steps 900

flow_long_lists() {
  postings 200000 >in.dat
  reshape 'in (...)' "{\"filter\": \"id in ($(list "$N" @))\"}" "FROM t WHERE id IN ($(list "$N" @))"
  reshape map "{\"map\": \"id\", \"values\": {$(list "$N" '"@": 1')}, \"into\": \"known integer\", \"default\": 0}"
}
add flow_long_lists 5000

flow_formats() {
  postings "$N" >in.dat
  local pair format file
  for pair in json:jsonl json:json xml:xml excel:xlsx dbase:dbf rows:rows; do
    format=${pair%:*} file=out.${pair#*:}
    flow "write $file" "$(reading in.dat), {\"write_$format\": \"$file\"}"
    [[ $file != *.jsonl ]] || peer DuckDB duckdb -c "COPY (FROM $(duck_file in.dat "$POSTING")) TO 'duck.jsonl'"
    flow "read $file" "{\"read_$format\": \"$file\"$([[ $format == rows ]] || echo ", \"fields\": $(fields_of "$POSTING")")},
      {\"write\": \"out.dat\"}"
    [[ $format != json ]] || peer DuckDB duckdb -c "COPY (FROM read_json('$file', $(duck_columns "$POSTING"))) TO 'duck.dat'"
    cmp in.dat out.dat
  done
}
add flow_formats 200000

flow_tables() {
  filled_table ', PRIMARY KEY (id)'
  flow read_table '{"read_table": "t"}, {"write": "out.dat"}'
  expect "$N" lines_in out.dat
  reshape 'lookup_table, all keys differ' '{"lookup_table": "t", "key": "id", "take": "note = memo", "missing": "reject"}'
  reshape join_query '{"join_query": "SELECT memo AS note FROM t WHERE id = ?", "arguments": ["id"]}'
  reshape change_table '{"change_table": "t", "key": "id", "set": "branch = branch + 1000"}'
  expect "$N" rows_in 't WHERE branch >= 1000'
  table u 'sk BIGINT PRIMARY KEY, account VARCHAR(16), branch INTEGER, start_date DATE, end_date DATE, UNIQUE (account, start_date)'
  reshape dimension '{"dimension": "u", "key": "account", "id": "sk", "type1": "branch", "at": "day"}'
}
add_on_all flow_tables 40000
