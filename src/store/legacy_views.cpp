// ETL Automation's tables as views, for the monitoring queries that sites have. They use nothing that the sqlite3
// shell lacks, and show times in the reader's zone. A flag is CAST so that it equals both 1 and '1'.

#include "store/schema.hpp"

namespace etl {

const char* const kLegacyViews = R"sql(
CREATE TABLE imports (fingerprint TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
ALTER TABLE jobs ADD legacy_type TEXT;
-- What etlrecv has told the master once, and may tell again after a crash.
CREATE TABLE receipts (key TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX receipts_by_age ON receipts (at);

CREATE VIEW legacy_names AS
SELECT id, system COLLATE NOCASE AS ETL_System, substr(name, length(system) + 2) COLLATE NOCASE AS ETL_Job FROM jobs;

CREATE VIEW legacy_bodies AS
SELECT n.*, d.body FROM definitions d JOIN jobs j ON j.name = d.name JOIN legacy_names n ON n.id = j.id
WHERE d.kind = 'job' AND d.retired IS NULL;

-- The items under a key of each job, which may hold a list or a single value.
CREATE VIEW legacy_items AS
SELECT b.*, k.column1 AS key, i.value, i.type, iif(i.type = 'object', i.value, '{}') AS long_form
FROM legacy_bodies b, (VALUES ('source'), ('after'), ('after_any')) k,
  json_each(iif(json_type(b.body, '$.' || k.column1) = 'array', json_extract(b.body, '$.' || k.column1),
                json_array(json_extract(b.body, '$.' || k.column1)))) i
WHERE i.type != 'null';

CREATE VIEW legacy_links AS
SELECT ETL_System, ETL_Job, id, body, lower(json_extract(long_form, '$.only')) AS only,
  iif(instr(upstream, '.'), substr(upstream, 1, instr(upstream, '.') - 1), ETL_System) COLLATE NOCASE AS other_system,
  substr(upstream, instr(upstream, '.') + 1) COLLATE NOCASE AS other_job
FROM (SELECT *, upper(trim(coalesce(json_extract(long_form, '$.job'), value))) AS upstream FROM legacy_items
      WHERE key != 'source' AND coalesce(json_extract(long_form, '$.offset'), 0) = 0);

-- A job's current run is the oldest unfinished one from the date that started last, or else that date's.
CREATE VIEW ETL_Job AS
SELECT ETL_System, ETL_Job, json_extract(body, '$.server') AS ETL_Server,
  json_extract(body, '$.description') AS Description, CAST(codes AS TEXT) AS Frequency,
  CASE WHEN json_extract(body, '$.virtual') THEN 'V' WHEN legacy_type != 'V' THEN legacy_type
       WHEN codes GLOB '4[1-7]' THEN 'W' WHEN codes = '0' OR codes GLOB '4[1-7],*' THEN 'D' ELSE 'M' END AS JobType,
  CAST(hold_reason IS NULL AS TEXT) AS Enable,
  datetime(iif(r.status = 'waiting', r.updated, coalesce(a.started, r.updated)) / 1000, 'unixepoch', 'localtime')
    AS Last_StartTime,
  iif(r.status IN ('done', 'failed'), datetime(coalesce(a.ended, r.updated) / 1000, 'unixepoch', 'localtime'), NULL)
    AS Last_EndTime,
  CASE r.status WHEN 'waiting' THEN 'Pending' WHEN 'running' THEN 'Running' WHEN 'failed' THEN 'Failed'
       WHEN 'skipped' THEN 'Ready' ELSE iif(last_date IS NULL, 'Ready', 'Done') END COLLATE NOCASE AS Last_JobStatus,
  last_date AS Last_TXDate,
  (SELECT count(*) FROM deliveries d JOIN files f ON f.delivery_id = d.id
   WHERE d.job_id = j.id AND d.date = last_date AND d.set_aside IS NULL AND f.position > 0) AS Last_FileCnt,
  NULL AS Last_CubeStatus, 'N' AS CubeFlag,
  iif(last_date IS NOT NULL AND coalesce(r.status, 'done') = 'done', 'Y', 'N') AS CheckFlag,
  iif(json_extract(body, '$.auto_hold'), 'Y', 'N') AS AutoOff,
  iif(json_extract(body, '$.calendar') IS NULL, 'N', 'Y') AS CheckCalendar, NULL AS CalendarBU,
  NULL AS RunningScript, next_session - (r.status IS 'running') AS JobSessionID,
  (SELECT coalesce(sum(max(f.records, 0)), 0) FROM deliveries d JOIN files f ON f.delivery_id = d.id
   WHERE d.job_id = j.id AND d.date = last_date AND d.set_aside IS NULL AND f.position > 0) AS ExpectedRecord,
  iif(json_extract(body, '$.failure_holds') IS 0, 'N', 'Y') AS CheckLastStatus,
  iif(json_extract(body, '$.schedule') IS NULL, 'N', 'Y') AS TimeTrigger,
  coalesce(json_extract(body, '$.priority'), 30) AS Job_Priority
FROM (
  SELECT b.*, j.hold_reason, j.next_session, j.legacy_type,
    coalesce((SELECT min(date) FROM runs WHERE job_id = j.id AND date >= coalesce(j.holds, '')
              AND status IN ('waiting', 'running', 'failed')), j.holds) AS last_date,
    (SELECT group_concat(CASE
        WHEN value = 'daily' THEN '0' WHEN value = 'weekdays' THEN '41,42,43,44,45'
        WHEN value = 'month_start' THEN '1' WHEN value = 'month_end' THEN '-1'
        WHEN instr(',mon,tue,wed,thu,fri,sat,sun', ',' || substr(value, 1, 3))
          THEN 41 + instr(',mon,tue,wed,thu,fri,sat,sun', ',' || substr(value, 1, 3)) / 4
        ELSE value END)
     FROM json_each('["' || replace(replace(replace(trim(lower(coalesce(json_extract(b.body, '$.frequency'), '0')),
                                                         '[]'), '"', ''), ' ', ''), ',', '","') || '"]')) AS codes
  FROM legacy_bodies b JOIN jobs j ON j.id = b.id) j
LEFT JOIN runs r ON r.job_id = j.id AND r.date = last_date
LEFT JOIN attempts a ON a.id = (SELECT max(id) FROM attempts WHERE job_id = j.id AND date = last_date);

CREATE VIEW ETL_Job_Source AS
SELECT name COLLATE NOCASE AS Source, ETL_System, ETL_Job,
  upper(coalesce(json_extract(long_form, '$.head'),
                 iif(json_array_length(body, '$.source') > 1, name, ETL_Job))) AS Conv_File_Head,
  CAST(0 AS TEXT) AS AutoFilter, CAST(time IS NOT NULL AS TEXT) AS Alert,
  coalesce(CAST(time AS INTEGER), 0) AS BeforeHour,
  coalesce(CAST(substr(time, instr(time, ':') + 1, 2) AS INTEGER), 0) AS BeforeMin,
  coalesce(CAST(substr(time, instr(time, ':') + 3) AS INTEGER), 0) AS OffsetDay,
  coalesce(CAST(strftime('%d', (SELECT max(received) FROM deliveries WHERE source = name) / 1000, 'unixepoch',
                         'localtime') AS INTEGER), 0) AS LastCount
FROM (SELECT *, upper(trim(coalesce(json_extract(long_form, '$.name'), value))) AS name,
        json_extract(body, '$.expected_by') AS time
      FROM legacy_items WHERE key = 'source');

CREATE VIEW ETL_Job_Dependency AS
SELECT DISTINCT ETL_System, ETL_Job, other_system AS Dependency_System, other_job AS Dependency_Job,
  NULL AS Description, CAST(1 AS TEXT) AS Enable
FROM legacy_links WHERE only IS NOT 'trigger';

-- A link triggers only a job that waits for neither a clock nor a source.
CREATE VIEW ETL_Job_Stream AS
SELECT DISTINCT other_system AS ETL_System, other_job AS ETL_Job, ETL_System AS Stream_System, ETL_Job AS Stream_Job,
  NULL AS Description, CAST(1 AS TEXT) AS Enable
FROM legacy_links WHERE only IS NOT 'hold' AND json_extract(body, '$.schedule') IS NULL
  AND id NOT IN (SELECT id FROM legacy_items WHERE key = 'source' AND json_extract(long_form, '$.optional') IS NOT 1);

CREATE VIEW legacy_sessions AS
SELECT n.ETL_System, n.ETL_Job, a.session AS JobSessionID, a.*
FROM attempts a JOIN legacy_names n ON n.id = a.job_id;

-- A virtual job's runs have no attempt, and no session.
CREATE VIEW ETL_Job_Status AS
SELECT ETL_System, ETL_Job, JobSessionID, date AS TXDate,
  datetime(started / 1000, 'unixepoch', 'localtime') AS StartTime,
  datetime(ended / 1000, 'unixepoch', 'localtime') AS EndTime,
  iif(outcome = 'done', 'Done', 'Failed') COLLATE NOCASE AS JobStatus,
  (SELECT count(*) FROM files WHERE delivery_id = s.delivery_id AND position > 0) AS FileCnt, NULL AS CubeStatus,
  (SELECT coalesce(sum(max(records, 0)), 0) FROM files WHERE delivery_id = s.delivery_id AND position > 0)
    AS ExpectedRecord
FROM legacy_sessions s WHERE ended IS NOT NULL
UNION ALL
SELECT ETL_System, ETL_Job, NULL, date, datetime(updated / 1000, 'unixepoch', 'localtime'),
  datetime(updated / 1000, 'unixepoch', 'localtime'), 'Done' COLLATE NOCASE, 0, NULL, 0
FROM runs r JOIN legacy_names n ON n.id = r.job_id
WHERE status = 'done' AND NOT EXISTS (SELECT 1 FROM attempts WHERE job_id = r.job_id AND date = r.date);

CREATE VIEW ETL_Job_Log AS
SELECT ETL_System, ETL_Job, JobSessionID, l.script AS ScriptFile, date AS TXDate,
  datetime(l.started / 1000, 'unixepoch', 'localtime') AS StartTime,
  datetime(l.ended / 1000, 'unixepoch', 'localtime') AS EndTime, l.return_code AS ReturnCode,
  (l.ended - l.started) / 1000 AS Seconds
FROM legacy_sessions s JOIN script_runs l ON l.attempt_id = s.id
UNION ALL
SELECT ETL_System, ETL_Job, JobSessionID, json_extract(e.value, '$.name'), date,
  datetime(json_extract(e.value, '$.started') / 1000, 'unixepoch', 'localtime'),
  datetime((json_extract(e.value, '$.started') + json_extract(e.value, '$.millis')) / 1000, 'unixepoch', 'localtime'),
  coalesce(json_extract(e.value, '$.exit_code'), json_extract(e.value, '$.outcome') != 'done'),
  json_extract(e.value, '$.millis') / 1000
FROM legacy_sessions s, json_each(s.steps) e
WHERE NOT EXISTS (SELECT 1 FROM script_runs WHERE attempt_id = s.id);

CREATE VIEW ETL_Record_Log AS
SELECT ETL_System, ETL_Job, JobSessionID, datetime(l.at / 1000, 'unixepoch', 'localtime') AS RecordTime,
  l.inserted AS InsertedRecord, l.updated AS UpdatedRecord, l.deleted AS DeletedRecord, l.duplicate AS DuplicateRecord,
  l.output AS OutputRecord, l.et AS ETRecord, l.uv AS UVRecord, l.er1 AS ER1Record, l.er2 AS ER2Record
FROM legacy_sessions s JOIN record_logs l ON l.attempt_id = s.id
UNION ALL
SELECT ETL_System, ETL_Job, JobSessionID, datetime(ended / 1000, 'unixepoch', 'localtime'),
  sum(json_extract(e.value, '$.counts.inserted')),
  sum(coalesce(json_extract(e.value, '$.counts.updated'), 0)),
  sum(coalesce(json_extract(e.value, '$.counts.deleted'), 0)),
  sum(coalesce(json_extract(e.value, '$.counts.duplicate'), 0)), 0, 0, 0,
  sum(coalesce(json_extract(e.value, '$.counts.rejected'), 0)), 0
FROM legacy_sessions s, json_each(s.steps) e
WHERE json_extract(e.value, '$.outcome') = 'done' AND json_extract(e.value, '$.counts.inserted') IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM record_logs WHERE attempt_id = s.id)
GROUP BY s.id;

CREATE VIEW ETL_Received_File AS
SELECT ETL_System, ETL_Job,
  coalesce((SELECT min(session) FROM attempts
            WHERE job_id = d.job_id AND date = d.date AND delivery_id = d.id),
           (SELECT next_session FROM jobs WHERE id = d.job_id AND NOT d.cleaned)) AS JobSessionID,
  f.name AS ReceivedFile, f.bytes AS FileSize, max(f.records, 0) AS ExpectedRecord,
  datetime(f.modified / 1000000000, 'unixepoch', 'localtime') AS ArrivalTime,
  datetime(d.received / 1000, 'unixepoch', 'localtime') AS ReceivedTime, d.folder AS Location, CAST(1 AS TEXT) AS Status
FROM deliveries d JOIN legacy_names n ON n.id = d.job_id JOIN files f ON f.delivery_id = d.id
WHERE d.set_aside IS NULL AND f.position > 0;

CREATE VIEW ETL_Event AS
SELECT strftime('%Y%m%d%H%M%S', e.at / 1000, 'unixepoch', 'localtime') ||
    CASE WHEN e.kind IN ('accepted', 'waiting', 'unknown', 'corrupt', 'duplicate', 'bypass', 'correction',
                         'unclaimed', 'late') THEN 'RCV'
         WHEN e.kind IN ('failed', 'retry', 'warning') THEN 'SLV' ELSE 'MAS' END || e.id AS EventID,
  iif(e.acknowledged IS NULL, 'O', 'A') AS EventStatus,
  CASE e.severity WHEN 'error' THEN 'H' WHEN 'warning' THEN 'M' ELSE 'L' END AS Severity,
  coalesce('[' || ETL_System || '], [' || ETL_Job || '] ', '') || e.message AS Description,
  datetime(e.at / 1000, 'unixepoch', 'localtime') AS LogTime, NULL AS CloseTime
FROM events e LEFT JOIN legacy_names n ON n.id = e.job_id
WHERE e.kind NOT IN ('accepted', 'applied');
)sql";

}  // namespace etl
