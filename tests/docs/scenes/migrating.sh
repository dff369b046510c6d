# shellcheck shell=bash
export AUTO_HOME=$HOME/ETL
settings
data_source ETL
sqlite3 ETL.db <"$SOURCE_TREE/tests/docs/samples/repository.sql"

# A reader leaves `etlctl up` running, and goes on at another terminal.
etlctl() {
  if [[ $1 == up ]]; then
    command etlctl up 2>up.log &
    command etlctl ping --timeout 60
  else
    command etlctl "$@"
  fi
}

afterwards() { etlctl why BIL.LOAD_CDR --date 2024-06-01 | grep 'is done'; }
