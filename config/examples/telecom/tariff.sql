-- Delete the date, then insert it: the step is one transaction, and a rerun gives the same rows as the first run.
DELETE FROM tariff WHERE tx_date = ${TXDATE};

INSERT INTO tariff (tx_date, call_type, description, unit_seconds, unit_fen, night_fen)
SELECT ${TXDATE}, call_type, description, unit_seconds, unit_fen, night_fen
FROM stg_tariff;
