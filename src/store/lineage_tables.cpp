#include "store/schema.hpp"

namespace etl {

const char* const kLineageTables = R"sql(
CREATE TABLE lineage_objects (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL);
-- The position is NULL for a column that the catalogue does not have, and for '*', which stands for the rows.
CREATE TABLE lineage_columns (
  id INTEGER PRIMARY KEY, object_id INTEGER NOT NULL, name TEXT NOT NULL, position INTEGER, type TEXT,
  required INTEGER, UNIQUE (object_id, name));

-- The facts that each step reported last, and those that etllineage has yet to read.
CREATE TABLE lineage_fingerprints (
  job_id INTEGER NOT NULL, step INTEGER NOT NULL, source TEXT NOT NULL, fingerprint TEXT NOT NULL,
  PRIMARY KEY (job_id, step, source)) WITHOUT ROWID;
CREATE TABLE lineage_pending (
  id INTEGER PRIMARY KEY AUTOINCREMENT, job_id INTEGER NOT NULL, step INTEGER NOT NULL, source TEXT NOT NULL,
  name TEXT NOT NULL, date TEXT NOT NULL, at INTEGER NOT NULL, definition INTEGER NOT NULL, facts TEXT NOT NULL);

-- A step's mapping, for the attempts that started from `since` and before `until`. Step 0 is what the job declares.
CREATE TABLE lineage_versions (
  id INTEGER PRIMARY KEY, job_id INTEGER NOT NULL, step INTEGER NOT NULL, source TEXT NOT NULL, name TEXT NOT NULL,
  number INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER, definition INTEGER NOT NULL, digest TEXT NOT NULL,
  change TEXT NOT NULL);
CREATE INDEX lineage_versions_by_step ON lineage_versions (job_id, step);
-- In these, a list is a text with a line for each item.
CREATE TABLE lineage_writes (
  id INTEGER PRIMARY KEY, version_id INTEGER NOT NULL, target_id INTEGER, mode TEXT NOT NULL, filters TEXT NOT NULL,
  joins TEXT NOT NULL, grouping TEXT NOT NULL, unknown TEXT NOT NULL,
  partial INTEGER NOT NULL);  -- it, or one of its rules, has something unknown
CREATE INDEX lineage_writes_by_version ON lineage_writes (version_id);
CREATE INDEX lineage_writes_by_target ON lineage_writes (target_id, partial);
CREATE TABLE lineage_reads (
  write_id INTEGER NOT NULL, object_id INTEGER NOT NULL, PRIMARY KEY (write_id, object_id)) WITHOUT ROWID;
CREATE INDEX lineage_reads_by_object ON lineage_reads (object_id);
-- The rule with no column has the columns that decide which rows there are.
CREATE TABLE lineage_rules (
  id INTEGER PRIMARY KEY, write_id INTEGER NOT NULL, column_id INTEGER, expression TEXT NOT NULL, via TEXT NOT NULL,
  lookups TEXT NOT NULL,  -- JSON
  unknown TEXT NOT NULL);
CREATE INDEX lineage_rules_by_write ON lineage_rules (write_id);
CREATE INDEX lineage_rules_by_column ON lineage_rules (column_id);
CREATE TABLE lineage_maps (
  rule_id INTEGER NOT NULL, source_id INTEGER NOT NULL, PRIMARY KEY (rule_id, source_id)) WITHOUT ROWID;
CREATE INDEX lineage_maps_by_source ON lineage_maps (source_id);

CREATE TABLE lineage_alarms (
  id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, kind TEXT NOT NULL, job_id INTEGER NOT NULL,
  subject TEXT NOT NULL, change TEXT NOT NULL, event_id INTEGER);
CREATE INDEX lineage_alarms_by_event ON lineage_alarms (event_id);
CREATE TABLE lineage_affected (
  alarm_id INTEGER NOT NULL, job_id INTEGER NOT NULL, name TEXT NOT NULL,
  PRIMARY KEY (alarm_id, job_id, name)) WITHOUT ROWID;
CREATE TABLE lineage_descriptions (
  name TEXT NOT NULL, system TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (name, system)) WITHOUT ROWID;
-- Only for attempts that have some.
CREATE TABLE lineage_parameters (attempt_id INTEGER PRIMARY KEY, parameters TEXT NOT NULL);

-- Cleaning: an alarm goes with its event, an old mapping with the last attempt that ran by it, and an object with
-- the last mapping that names it.
CREATE TRIGGER lineage_event_goes AFTER DELETE ON events BEGIN
  DELETE FROM lineage_affected WHERE alarm_id IN (SELECT id FROM lineage_alarms WHERE event_id = old.id);
  DELETE FROM lineage_alarms WHERE event_id = old.id;
END;
CREATE TRIGGER lineage_attempt_goes AFTER DELETE ON attempts BEGIN
  DELETE FROM lineage_parameters WHERE attempt_id = old.id;
  DELETE FROM lineage_versions WHERE job_id = old.job_id AND until IS NOT NULL AND NOT EXISTS
    (SELECT 1 FROM attempts WHERE job_id = old.job_id AND started >= since AND started < until);
END;
CREATE TRIGGER lineage_version_goes AFTER DELETE ON lineage_versions BEGIN
  DELETE FROM lineage_writes WHERE version_id = old.id;
END;
CREATE TRIGGER lineage_write_goes AFTER DELETE ON lineage_writes BEGIN
  DELETE FROM lineage_maps WHERE rule_id IN (SELECT id FROM lineage_rules WHERE write_id = old.id);
  DELETE FROM lineage_rules WHERE write_id = old.id;
  INSERT OR IGNORE INTO lineage_reads SELECT old.id, old.target_id WHERE old.target_id IS NOT NULL;
  DELETE FROM lineage_reads WHERE write_id = old.id;
END;
CREATE TRIGGER lineage_read_goes AFTER DELETE ON lineage_reads
WHEN NOT EXISTS (SELECT 1 FROM lineage_reads WHERE object_id = old.object_id)
  AND NOT EXISTS (SELECT 1 FROM lineage_writes WHERE target_id = old.object_id) BEGIN
  DELETE FROM lineage_columns WHERE object_id = old.object_id;
  DELETE FROM lineage_objects WHERE id = old.object_id;
END;

-- The mappings in force, as the eight tables of a CWM repository.
CREATE VIEW lineage_now AS
  SELECT w.*, j.name AS activity, j.name || '#' || v.step AS step, t.name AS target FROM lineage_writes w
  JOIN lineage_versions v ON v.id = version_id AND until IS NULL JOIN jobs j ON j.id = job_id
  LEFT JOIN lineage_objects t ON t.id = target_id;
CREATE VIEW Trans_Activity AS
  SELECT j.name AS TA_ID, j.system AS SYSTEM, body ->> 'description' AS DESCRIPTION, body ->> 'frequency' AS FREQUENCY,
    d.version AS VERSION
  FROM definitions d JOIN jobs j ON j.name = d.name WHERE kind = 'job' AND retired IS NULL;
CREATE VIEW Trans_Step AS
  WITH RECURSIVE
    defined AS (SELECT name, body FROM definitions WHERE kind = 'job' AND retired IS NULL),
    link AS MATERIALIZED (
      SELECT name, iif(instr(other, '.'), '', substr(name, 1, instr(name, '.'))) || upper(other) AS upstream FROM (
        SELECT name, t.atom AS other FROM defined, json_each('["$.after", "$.after_any"]') k, json_tree(body, k.value) t
        WHERE t.type = 'text' AND (t.key = 'job' OR typeof(t.key) = 'integer' OR t.fullkey = k.value)
          AND (t.key IS NOT 'job' OR (coalesce(body ->> (t.path || '.offset'), 0) = 0
            AND coalesce(body ->> (t.path || '.dates'), '') NOT LIKE 'previous%')))),
    level(name, depth) AS (
      SELECT name, 1 FROM defined UNION SELECT l.name, depth + 1 FROM level JOIN link l ON upstream = level.name)
  SELECT name || '#' || iif(typeof(s.key) = 'integer', s.key + 1, 1) AS TS_ID, name AS TA_ID, priority AS PRIORITY,
    iif(typeof(s.key) = 'integer', s.key + 1, 1) AS POSITION, s.value ->> 'name' AS NAME,
    coalesce(s.value ->> 'file', s.value ->> 'plugin', s.value ->> '$.command[0]', 'scripts') AS OBJECT_ID
  FROM defined JOIN (SELECT name, max(depth) AS priority FROM level GROUP BY name) USING (name)
  LEFT JOIN json_each(iif(json_type(body, '$.steps') = 'object', json_array(body -> 'steps'), body -> 'steps')) s
  WHERE NOT coalesce(body ->> 'virtual', 0);
CREATE VIEW Classifier_Map AS
  SELECT w.id AS TM_ID, activity AS TA_ID, step AS TS_ID, o.name AS SOURCE, target AS TARGET, mode AS MODE,
    filters AS FILTER, joins AS JOIN_RULE, nullif(unknown, '') AS UNKNOWN
  FROM lineage_now w LEFT JOIN lineage_reads r ON write_id = w.id LEFT JOIN lineage_objects o ON o.id = object_id;
CREATE VIEW Feature_Map AS
  SELECT r.id AS FM_ID, w.id AS TM_ID, step AS TS_ID, o.name AS SOURCE, s.name AS FEATURE_SOURCE, target AS TARGET,
    c.name AS FEATURE_TARGET, expression AS EXPRESSION, w.id || ':' || (lookups ->> '$[0].table') AS D_QCS_ID,
    lookups ->> '$[0].keys[0][1][1]' AS D_FEATURE_SOURCE,
    iif(o.name = lookups ->> '$[0].table', s.name, NULL) AS D_FEATURE_TARGET,
    (lookups ->> '$[0].keys[0][0][0]') || '.' || (lookups ->> '$[0].keys[0][0][1]') AS D_KEY,
    nullif(r.unknown, '') AS UNKNOWN
  FROM lineage_now w JOIN lineage_rules r ON r.write_id = w.id JOIN lineage_columns c ON c.id = r.column_id
  LEFT JOIN lineage_maps m ON m.rule_id = r.id LEFT JOIN lineage_columns s ON s.id = m.source_id
  LEFT JOIN lineage_objects o ON o.id = s.object_id
  WHERE (SELECT count(*) FROM lineage_maps WHERE rule_id = r.id) < 2;
CREATE VIEW Classifier_Feature_Map AS
  WITH pair AS (
    SELECT w.id AS write_id, step, r.id AS rule_id, expression, target || '.' || c.name AS target,
      o.name || '.' || s.name AS source
    FROM lineage_now w JOIN lineage_rules r ON r.write_id = w.id JOIN lineage_columns c ON c.id = r.column_id
    JOIN lineage_maps m ON m.rule_id = r.id JOIN lineage_columns s ON s.id = m.source_id
    JOIN lineage_objects o ON o.id = s.object_id ORDER BY source, r.id)
  SELECT write_id AS TM_ID, step AS TS_ID, 1 AS IS_MERGE, target AS FEATURE, group_concat(source, ', ') AS CLASSIFIER,
    expression AS EXPRESSION FROM pair GROUP BY rule_id HAVING count(*) > 1
  UNION ALL
  SELECT write_id, step, 0, source, group_concat(target, ', '), group_concat(expression, '; ')
  FROM pair GROUP BY write_id, source HAVING count(*) > 1;
CREATE VIEW Query_ColSet AS
  SELECT w.id || ':' || o.name AS QCS_ID, w.id AS TM_ID, o.name AS SOURCE,
    (SELECT group_concat(name, ', ') FROM lineage_columns WHERE object_id = o.id AND id IN
      (SELECT source_id FROM lineage_rules r JOIN lineage_maps ON rule_id = r.id WHERE r.write_id = w.id)) AS COLUMNS,
    filters AS RESTRICTION, (SELECT text FROM lineage_descriptions WHERE name = o.name) AS DESCRIPTION
  FROM lineage_now w JOIN lineage_reads ON write_id = w.id JOIN lineage_objects o ON o.id = object_id;
CREATE VIEW Trans_Execution AS
  SELECT a.id AS TE_ID, j.name AS TA_ID, j.name || '#' || (s.value ->> 'number') AS TS_ID,
    s.value ->> 'number' AS POSITION, date AS BUSINESS_DATE, a.number AS ATTEMPT, parameters AS PARAMETERS,
    datetime(started / 1000, 'unixepoch') AS STARTED, datetime(ended / 1000, 'unixepoch') AS ENDED,
    ended IS NULL AS IS_RUNNING, coalesce(s.value ->> 'outcome', outcome) = 'done' AS IS_SUCCESSFUL,
    s.value ->> 'counts' AS COUNTS
  FROM attempts a JOIN jobs j ON j.id = job_id LEFT JOIN json_each(steps) s
  LEFT JOIN lineage_parameters ON attempt_id = a.id;
CREATE VIEW Modi_Metadata_Alarm_Info AS
  SELECT a.id AS ALARM_ID, datetime(at / 1000, 'unixepoch') AS AT, kind AS KIND, subject AS SUBJECT, change AS CHANGE,
    j.name AS TA_ID, nullif(f.name, '') AS FEATURE
  FROM lineage_alarms a LEFT JOIN lineage_affected f ON alarm_id = a.id LEFT JOIN jobs j ON j.id = f.job_id;
)sql";

}  // namespace etl
