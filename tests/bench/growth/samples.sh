# shellcheck shell=bash
# Seeded input for the cases.

# each COUNT PROGRAM runs the awk program for i = 1 to COUNT. r(n) is a random whole number below n.
each() {
  awk -v n="$1" "function r(below) { return int(rand() * below) } BEGIN { srand(7); for (i = 1; i <= n; i++) { $2 } }"
}

# list COUNT PATTERN [BETWEEN] joins the pattern for 1 to COUNT, with each @ as the number.
list() { seq "$1" | sed "s~.*~${2//@/\&}~" | paste -sd "${3:-,}"; }

# Bank postings, and their columns.
export POSTING='id BIGINT, account VARCHAR(16), branch INTEGER, day DATE, amount DECIMAL(14,2), memo VARCHAR(60)'
postings() {
  each "$1" 'printf "%d|AC%09d|%d|2024-%02d-%02d|%d.%02d|payment %d to %s\n", i, r(n / 4 + 1), r(900), 1 + r(12), 1 + r(28),
    r(90000) - 20000, r(100), r(1e6), substr("abcdefghijklmnopqrstuvwxyz", 1 + r(9), 3 + r(14))'
}

# The columns as the fields of a flow, and as DuckDB's options for reading such a file.
fields_of() { sed 's/BIGINT/integer/g; s/, /", "/g; s/.*/["&"]/' <<<"$1"; }
duck_columns() { sed -E "s/(\w+) ([A-Z]+(\([0-9,]+\))?)/\1: '\2'/g; s/.*/columns = {&}/" <<<"$1"; }
duck_file() { echo "read_csv('$1', delim = '|', quote = '', header = false, auto_detect = false, $(duck_columns "$2"))"; }
