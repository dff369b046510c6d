#!/bin/bash
# Runs a throwaway database server on loopback, in the foreground, for the tests and benchmarks.
#
#   test-database.sh postgresql|mariadb FOLDER PORT [SERVER OPTION...]
#
# The account is "etl", with the password in FOLDER/password, and so is the database. Data in FOLDER is kept, so a
# killed server can be started again. The server dies with the process that started it.
set -euo pipefail

kind=$1 folder=$2 port=$3
shift 3
PATH=$PATH:/usr/sbin:$(printf '%s:' /usr/lib/postgresql/*/bin)

# PostgreSQL refuses to run as root.
as_server=(setpriv --pdeathsig KILL)
mkdir -p "$folder/server"
cp "$folder/password" "$folder/server/password"
if [ "$(id -u)" = 0 ]; then
  chmod 711 "$folder"
  chown nobody "$folder/server" "$folder/server/password"
  as_server+=(--reuid nobody --regid nogroup --clear-groups)
fi
cd "$folder/server"

case $kind in
  postgresql)
    if [ ! -d data ]; then
      "${as_server[@]}" initdb --no-sync --pgdata data --username etl --pwfile password --auth scram-sha-256 \
        --encoding UTF8 --locale C.UTF-8
      echo 'CREATE DATABASE etl' | "${as_server[@]}" postgres --single -F -D data postgres
    fi
    exec "${as_server[@]}" postgres -D data -h 127.0.0.1 -p "$port" -k '' "$@"
    ;;
  mariadb)
    if [ ! -d data ]; then
      "${as_server[@]}" mariadb-install-db --no-defaults --datadir="$PWD/data" --skip-test-db --skip-name-resolve \
        --innodb-log-file-size=16M
    fi
    cat >setup.sql <<SQL
CREATE DATABASE IF NOT EXISTS etl;
GRANT ALL ON *.* TO etl@'127.0.0.1' IDENTIFIED BY '$(cat password)' WITH GRANT OPTION;
SQL
    exec "${as_server[@]}" mariadbd --no-defaults --datadir="$PWD/data" --tmpdir="$PWD" --socket="$PWD/socket" \
      --bind-address=127.0.0.1 --port="$port" --skip-name-resolve --init-file="$PWD/setup.sql" \
      --character-set-server=utf8mb4 --innodb-log-file-size=16M "$@"
    ;;
  *)
    echo "usage: $0 postgresql|mariadb FOLDER PORT [SERVER OPTION...]" >&2
    exit 2
    ;;
esac
