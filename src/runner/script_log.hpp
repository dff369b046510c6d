#pragma once

#include <string>

#include "base/files.hpp"
#include "runner/loader_totals.hpp"

namespace etl {

// A script's own log, which is copied into the attempt's as it grows. The script writes to a file and not to a pipe, so
// neither it nor what it leaves running depends on us.
class ScriptLog {
 public:
  ScriptLog(const fs::path& path, const Fd& attempt_log);

  const Fd& file() const { return file_; }
  void pass_on();
  // Also takes a last line that has no end.
  void finish();
  const LoaderTotals& records() const { return totals_; }

 private:
  void take(std::string_view bytes);

  Fd file_;
  const Fd& attempt_log_;
  off_t copied_;
  std::string line_;
  LoaderTotals totals_;
};

}  // namespace etl
