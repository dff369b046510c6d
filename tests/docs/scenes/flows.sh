# shellcheck shell=bash
etlctl sql "CREATE TABLE cities (city TEXT, region TEXT); INSERT INTO cities VALUES ('York', 'North');
  CREATE TABLE region_fees (region TEXT, calls INTEGER, fees DECIMAL(12,2))"
printf '1|York|60|0.25\n2|York|0|9.00\n3|Oz|5|0.10\n4|York|5|1.50\n' >delivery/calls.dat

afterwards() {
  expect_rows "SELECT * FROM region_fees" 'North|2|1.75'
  grep -q '^3|Oz|' unknown_cities_2024-06-30.dat
}
