# shellcheck shell=bash
data_source dw
etlctl sql "CREATE TABLE stg_cdr (id INTEGER, name TEXT); CREATE TABLE fees (id INTEGER, fee DECIMAL(12,2))"
etlctl sql --odbc DSN=dw "CREATE TABLE cdr (id INTEGER, name TEXT)"
printf '1|王\n2|伟\nx|珅\n' | iconv -f UTF-8 -t GBK >delivery/cdr.dat
head -n 2 delivery/cdr.dat | gzip >cdr_1.dat.gz
printf 'id;fee\n1;2,50\n' >fees.csv
printf 'id,name\n1,a\n' >new.csv
echo '1|a' >cdr.dat

afterwards() {
  diff reject.json "$AUTO_HOME"/DATA/fail/error/DOC/*/*.rejects
  expect_rows "SELECT * FROM fees" '1|2.50'
}
