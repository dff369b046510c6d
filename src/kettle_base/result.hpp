#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "kettle_base/variables.hpp"
#include "rows/schema.hpp"

namespace etl::kettle {

struct ResultRow {
  std::shared_ptr<const data::Schema> fields;
  // Exact text, as a Cursor gives it.
  std::vector<std::optional<std::string>> values;
  // Each value as Kettle would print it by its mask, which is what a parameter or an argument gets. May be left empty.
  std::vector<std::string> printed;

  std::string text(std::size_t index) const { return printed.empty() ? values[index].value_or("") : printed[index]; }
};

struct ResultFile {
  fs::path path;
  std::string type = "GENERAL";  // or LOG, ERRORLINE, ERROR, WARNING
  std::string origin;            // the step or entry
};

struct LineCounts {
  std::int64_t read = 0;     // from other steps
  std::int64_t written = 0;  // to other steps
  std::int64_t input = 0;    // from a file or a database
  std::int64_t output = 0;   // to one
  std::int64_t updated = 0;
  std::int64_t deleted = 0;
  std::int64_t rejected = 0;
};

struct StepCounts {
  std::string name;
  LineCounts lines;
  std::int64_t errors = 0;
};

// What an entry or a transformation hands to the next.
struct Result {
  bool ok = true;  // chooses the hops
  std::int64_t errors = 0;
  std::string message;  // the cause of the last error
  int exit_status = 0;  // of a shell entry
  std::int64_t files_retrieved = 0;
  LineCounts lines;
  std::vector<StepCounts> steps;  // of a transformation
  std::vector<ResultRow> rows;
  bool rows_set = false;  // a transformation had a step that copies rows to the result, though perhaps none came
  std::vector<ResultFile> files;

  // A file is listed once.
  void add_file(ResultFile file) {
    std::erase_if(files, [&](const ResultFile& each) { return each.path == file.path; });
    files.push_back(std::move(file));
  }
};

// What a job or a transformation is started with.
struct Call {
  std::shared_ptr<Variables> variables;  // its own scope, from Variables::of
  std::vector<std::string> arguments;
  Result previous;
};

}  // namespace etl::kettle
