# shellcheck shell=bash
afterwards() {
  etlctl sql "CREATE TABLE calls (id INTEGER, name VARCHAR(8), day DATE, at TIME, fee DECIMAL(12,2))"
  etlctl load calls.dat --table calls
  etlctl sql "SELECT * FROM calls" | diff - calls.dat
}
