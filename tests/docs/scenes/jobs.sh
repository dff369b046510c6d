# shellcheck shell=bash
etlctl sql "CREATE TABLE stg_cdr (caller TEXT)"
echo 王伟 | iconv -f UTF-8 -t GBK >delivery/cdr.dat
echo 'CREATE TABLE fees AS SELECT * FROM stg_cdr' >fees.sql

afterwards() { expect_rows "SELECT * FROM fees" 王伟; }
