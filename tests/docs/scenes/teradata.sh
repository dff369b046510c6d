# shellcheck shell=bash
export ETL_PASSWORD=a-password
etlctl sql "CREATE TABLE fees (tx_date DATE); INSERT INTO fees VALUES ('2024-06-01'), ('2024-06-02')"

afterwards() {
  sqlite3 "$AUTO_HOME/var/warehouse.db" "SELECT * FROM fees" | diff - <(echo 2024-06-02)
  grep -q '"loader"' "$AUTO_HOME/etc/etl.json"
}
