#pragma once

#include "teradata_script/loader_script.hpp"

namespace etl::data {

inline constexpr int kDeepestRun = 16;

// The commands that the three loaders share: logons, RUN, and SQL between the tasks.
class LoaderParser {
 public:
  explicit LoaderParser(ScriptFinder find) : find_(std::move(find)) {}
  LoaderParser(const LoaderParser&) = delete;
  LoaderParser& operator=(const LoaderParser&) = delete;
  virtual ~LoaderParser() = default;

  std::vector<LoaderTask> parse(std::string_view text);

 protected:
  // Whether a command that starts with a dot and this word ends with its line.
  virtual bool is_one_line(const std::string& /*keyword*/) const { return false; }
  // The reader is after the dot, if there is one. False if the command is not the loader's own.
  virtual bool read_own(ScriptReader& in, const Statement& statement, bool dotted) = 0;
  // At a logoff and at the end, when no task may be half described.
  virtual void close() = 0;
  // SQL cannot run in the midst of a task.
  virtual bool in_task() const = 0;

  template <typename Work>
  void add(int line, std::string echo, Work work) {
    tasks_.push_back({line, std::move(echo), std::move(work)});
  }

 private:
  void read_script(std::string_view text);
  void read_command(ScriptReader& in);
  void run_file(ScriptReader& in);

  ScriptFinder find_;
  int depth_ = 0;
  std::size_t bytes_ = 0;
  std::vector<LoaderTask> tasks_;
};

// CHAR(n) gives n, and VARCHAR(n) gives 0. Other types are binary in a file, and not supported.
std::size_t read_field_type(ScriptReader& in);
// The text or number that a field is compared with.
std::string read_compared(ScriptReader& in);
// After VARTEXT: the delimiter and the options.
void read_vartext(ScriptReader& in, Feed& feed);
// Options that tune Teradata's sessions and checkpoints, with their numbers. False if there is none.
bool take_tuning(ScriptReader& in);
// Throws unless the fields fit the format, and the statements the fields. Writes out INSERT INTO table.*.
void complete_import(const ScriptReader& in, Import& import);

}  // namespace etl::data
