#include "store/schema.hpp"

namespace etl {

const char* const kAttemptRecords = R"sql(
-- A job's attempts are numbered from 0 across all its dates, as ETL Automation's JobSessionID.
ALTER TABLE jobs ADD next_session INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD session INTEGER;
UPDATE attempts SET session = n.session
  FROM (SELECT id, row_number() OVER (PARTITION BY job_id ORDER BY id) - 1 AS session FROM attempts) n
  WHERE n.id = attempts.id;
UPDATE jobs SET next_session = (SELECT count(*) FROM attempts WHERE job_id = jobs.id);

-- From its first attempt on the cluster, a job's steps are fenced wherever they run.
ALTER TABLE jobs ADD been_remote INTEGER NOT NULL DEFAULT 0;
-- For an attempt on the cluster: its job's name and number in Slurm, and where it ran.
ALTER TABLE attempts ADD token TEXT;
ALTER TABLE attempts ADD cluster_job TEXT;
ALTER TABLE attempts ADD node TEXT;

CREATE TABLE script_runs (
  attempt_id INTEGER NOT NULL, number INTEGER NOT NULL, script TEXT NOT NULL, started INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  return_code INTEGER,  -- NULL if nobody saw it end
  log TEXT, PRIMARY KEY (attempt_id, number)) WITHOUT ROWID;
-- The totals in a loader's log. et and uv are MultiLoad's error tables, er1 and er2 FastLoad's.
CREATE TABLE record_logs (
  attempt_id INTEGER PRIMARY KEY, at INTEGER NOT NULL, inserted INTEGER NOT NULL, updated INTEGER NOT NULL,
  deleted INTEGER NOT NULL, duplicate INTEGER NOT NULL, output INTEGER NOT NULL, et INTEGER NOT NULL,
  uv INTEGER NOT NULL, er1 INTEGER NOT NULL, er2 INTEGER NOT NULL);
CREATE TRIGGER attempt_records_go AFTER DELETE ON attempts BEGIN
  DELETE FROM script_runs WHERE attempt_id = old.id;
  DELETE FROM record_logs WHERE attempt_id = old.id;
END;
)sql";

}  // namespace etl
