#pragma once

// The scripts of FastLoad, MultiLoad and FastExport, as the tasks that they ask for.

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "teradata_script/dml.hpp"

namespace etl::data {

struct FieldTest {
  std::string field;
  bool equal = true;
  std::string value;  // without trailing spaces, which Teradata does not compare
};
// It holds if all the tests of any one group do.
using FieldCondition = std::vector<std::vector<FieldTest>>;

struct LayoutField {
  std::string name;       // in capitals
  std::size_t width = 0;  // of a CHAR(n), in bytes
  bool filler = false;
  FieldCondition null_if;
};

// A data file and what its records look like.
struct Feed {
  std::string path;
  std::string delimiter;  // empty for fixed widths
  char quote = 0;
  bool goes_on = false;  // NOSTOP: a record that cannot be split is one more error, and not the end
  std::int64_t skip_records = 0;
  std::vector<LayoutField> fields;

  // Throws if there is none of that name.
  std::size_t position(const std::string& field) const;
};

struct DmlLabel {
  std::vector<Dml> statements;
  bool upsert = false;
  bool marks_missing_updates = true;
  bool marks_missing_deletes = true;
  FieldCondition condition;  // of the APPLY; empty for every record
};

struct Import {
  Feed feed;
  std::vector<DmlLabel> labels;
};

struct LoadTarget {
  std::string table;
  std::string bad_rows;        // the first error table
  std::string key_violations;  // the second
};

struct LoadTask {
  std::vector<LoadTarget> targets;
  std::optional<std::int64_t> error_limit;  // the most rows that the first error tables may get
  std::optional<double> error_percent;
  std::vector<Import> imports;
  std::vector<Dml> deletes;  // that need no record
  bool ends = false;         // otherwise FastLoad pauses
  std::string source;        // FastLoad: a script of just this task, to be read again when the job goes on
};

struct ExportTask {
  std::string path;
  std::optional<std::int64_t> row_limit;
  std::vector<std::string> queries;
};

struct SqlTask {
  std::string sql;
  std::vector<std::string> words;  // the first few, in capitals
};

struct LogoffTask {
  std::int64_t code = 0;
};

struct LoaderTask {
  int line = 1;
  std::string echo;  // fit for a log
  std::variant<Logon, LogoffTask, SqlTask, LoadTask, ExportTask> work;
};

// Gives the text of the file that a RUN names.
using ScriptFinder = std::function<std::string(const std::string& path)>;

// The text is UTF-8. Each throws, with the line, for what is malformed or not supported.
std::vector<LoaderTask> parse_fastload(std::string_view text, const ScriptFinder& find = {});
std::vector<LoaderTask> parse_mload(std::string_view text, const ScriptFinder& find = {});
std::vector<LoaderTask> parse_fexp(std::string_view text, const ScriptFinder& find = {});

}  // namespace etl::data
