# shellcheck shell=bash
afterwards() {
  cat >flow.json <<END
[{"rows": [["9.50", "北京", "2024-06-01", 61]], "fields": ["fee decimal(12,2)", "city", "call_date date", "duration integer"]},
 {"select": ["a = $(sed -n 1p examples.sql)", "b = $(sed -n 2p examples.sql)"]},
 {"write": "out.dat"}]
END
  etlctl flow run flow.json --date 2024-06-01
  diff out.dat <(echo '1|2')
}
