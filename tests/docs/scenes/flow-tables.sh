# shellcheck shell=bash
settings "\"connections\": {$(connection switch)}"
etlctl sql --connection switch "CREATE TABLE calls (day DATE, caller TEXT, plan TEXT, zone TEXT);
  INSERT INTO calls VALUES ('2024-06-30', '555', 'basic', 'A'), ('2024-06-30', '556', 'basic', 'B')"
etlctl sql "CREATE TABLE rates (zone TEXT, since DATE, price DECIMAL(6,2));
  INSERT INTO rates VALUES ('A', '2024-01-01', 0.1), ('A', '2024-06-01', 0.2), ('A', '2024-07-01', 0.3);
  CREATE TABLE dim_customer (customer_sk INTEGER, caller TEXT, plan TEXT, start_date DATE, end_date DATE);
  CREATE TABLE fact_call (day DATE, caller TEXT, plan TEXT, zone TEXT, price DECIMAL(6,2) NOT NULL, customer_sk INTEGER);
  CREATE TABLE bad_calls (day DATE, caller TEXT, plan TEXT, zone TEXT, price DECIMAL(6,2), customer_sk INTEGER,
                          error_field TEXT, error_code TEXT, error_reason TEXT)"

afterwards() {
  expect_rows "SELECT caller, price FROM fact_call" '555|0.20'
  expect_rows "SELECT caller, error_field FROM bad_calls" '556|price'
}
