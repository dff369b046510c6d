-- Staging tables have the shape of the files, and hold only the day that was loaded last.
CREATE TABLE stg_cdr (
  cdr_id     BIGINT NOT NULL,
  caller     VARCHAR(20) NOT NULL,
  callee     VARCHAR(20) NOT NULL,
  call_date  DATE NOT NULL,
  call_time  TIME NOT NULL,
  seconds    INTEGER NOT NULL,
  call_type  CHAR(2) NOT NULL,
  cell_name  VARCHAR(32)
);

CREATE TABLE stg_customer (
  phone      VARCHAR(20) NOT NULL,
  name       VARCHAR(32) NOT NULL,
  city       VARCHAR(32) NOT NULL
);

CREATE TABLE clean_customer (
  phone      VARCHAR(20) NOT NULL,
  name       VARCHAR(32) NOT NULL,
  city       VARCHAR(32) NOT NULL
);

CREATE TABLE stg_tariff (
  call_type     CHAR(2) NOT NULL,
  description   VARCHAR(32) NOT NULL,
  unit_seconds  INTEGER NOT NULL,
  unit_fen      INTEGER NOT NULL,
  night_fen     INTEGER NOT NULL
);

-- Base tables keep every day.
CREATE TABLE customer (
  phone       VARCHAR(20) NOT NULL,
  name        VARCHAR(32) NOT NULL,
  city        VARCHAR(32) NOT NULL,
  start_date  DATE NOT NULL,
  end_date    DATE NOT NULL,
  PRIMARY KEY (phone, start_date)
);

CREATE TABLE tariff (
  tx_date       DATE NOT NULL,
  call_type     CHAR(2) NOT NULL,
  description   VARCHAR(32) NOT NULL,
  unit_seconds  INTEGER NOT NULL,
  unit_fen      INTEGER NOT NULL,
  night_fen     INTEGER NOT NULL,
  PRIMARY KEY (tx_date, call_type)
);

CREATE TABLE rated_call (
  tx_date    DATE NOT NULL,
  cdr_id     BIGINT NOT NULL,
  caller     VARCHAR(20) NOT NULL,
  call_type  CHAR(2) NOT NULL,
  seconds    INTEGER NOT NULL,
  fee_fen    BIGINT NOT NULL,
  PRIMARY KEY (tx_date, cdr_id)
);

CREATE TABLE daily_summary (
  tx_date   DATE NOT NULL,
  city      VARCHAR(32) NOT NULL,
  calls     INTEGER NOT NULL,
  seconds   BIGINT NOT NULL,
  fee_yuan  DECIMAL(14,2) NOT NULL,
  PRIMARY KEY (tx_date, city)
);
