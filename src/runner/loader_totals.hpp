#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"

namespace etl {

// The record counts that FastLoad and MultiLoad print. Those of several loads in one log add up.
class LoaderTotals {
 public:
  void read_line(std::string_view line);
  // Sets a step's "records", and its "counts" if a loader was recognised.
  void add_to(Json& report) const;

 private:
  enum class Loader { None, FastLoad, MultiLoad };

  void add(const std::string& line, std::string_view label, const char* name);
  void read_error_table(const std::string& line);

  Loader loader_ = Loader::None;
  int error_row_ = -1;  // how many rows of MultiLoad's list of error tables have been read; -1 outside it
  std::map<std::string, std::int64_t> totals_;
};

}  // namespace etl
