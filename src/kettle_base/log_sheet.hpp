#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "kettle_base/site.hpp"
#include "warehouse/connection.hpp"

namespace etl::kettle {

// By Kettle's id of the field, such as LINES_READ. Times are as log_time gives them; what is missing is NULL.
using LogRecord = std::map<std::string, std::string>;
std::string log_time(Instant moment);

// Where one kind of log goes, as the file or the variables KETTLE_<kind>_LOG_DB, _SCHEMA and _TABLE say.
struct LogPlace {
  // `kind` is JOB, JOBENTRY, TRANS, STEP or CHANNEL.
  static std::optional<LogPlace> find(const Element& root, std::string_view kind, const Variables& variables);

  Element xml;
  std::string kind;
  std::string connection;
  std::string schema;
  std::string table;
};

// One log table, on a connection of its own. It is made if it is missing.
class LogSheet {
 public:
  LogSheet(const Site& site, const LogPlace& place, const Variables& variables);

  bool has(const std::string& id) const { return columns_.contains(id); }
  void insert(const LogRecord& record);
  // Under a lock, gives the record the next number as its field `key`, inserts it, and returns the number.
  std::int64_t insert_numbered(LogRecord record, const std::string& key);
  void update(const LogRecord& record, const std::string& key);
  // Of the last run of that name that ended without errors.
  std::optional<Instant> last_end(const std::string& name_id, const std::string& name);
  // Deletes the rows that are older than the table's timeout.
  void expire();

 private:
  std::string literal(const std::string& id, const LogRecord& record);

  std::unique_ptr<data::Connection> connection_;
  std::string table_;
  std::map<std::string, std::string> columns_;  // as SQL, by id
  double days_ = 0;
};

}  // namespace etl::kettle
