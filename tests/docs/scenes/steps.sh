# shellcheck shell=bash
settings "\"connections\": {$(connection crm)}"
orders='CREATE TABLE orders (id INTEGER PRIMARY KEY, changed_at TIMESTAMP)'
etlctl sql --connection crm "$orders; INSERT INTO orders VALUES (1, '2024-06-30 08:00:00')"
etlctl sql "$orders; CREATE TABLE fees (tx_date DATE, caller TEXT, fee DECIMAL(12,2));
  CREATE TABLE stg_cdr (caller TEXT, fee DECIMAL(12,2)); INSERT INTO stg_cdr VALUES ('555', 0.25), ('555', 1.5);
  CREATE TABLE calls (cdr_id INTEGER, tx_date DATE, fee DECIMAL(12,2)); INSERT INTO calls VALUES (1, '2024-06-30', 1)"
mkdir -p "$AUTO_HOME/finance/DATA/receive"

afterwards() {
  expect_rows "SELECT id FROM orders" 1
  zstd -dc "$AUTO_HOME"/finance/DATA/receive/FEES_20240630.* | diff - <(echo 2024-06-30,555,1.75)
}
