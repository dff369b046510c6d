# shellcheck shell=bash
settings "\"connections\": {$(connection crm)}, "'"alerts": {"smtp": {"server": "127.0.0.1:25", "from": "etl@example.com"}}'
etlctl sql --connection crm "CREATE TABLE batch_log (day DATE); INSERT INTO batch_log VALUES ('2024-06-30')"
