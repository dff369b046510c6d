#include "runner/script_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace etl {

ScriptLog::ScriptLog(const fs::path& path, const Fd& attempt_log)
    : file_(open_file(path, O_RDWR | O_CREAT | O_APPEND)),
      attempt_log_(attempt_log),
      copied_(::lseek(file_.get(), 0, SEEK_END)) {}

// Only what is there now, or a script that prints without end would keep us from its timeout.
void ScriptLog::pass_on() {
  std::array<char, 1 << 16> block;
  const off_t end = ::lseek(file_.get(), 0, SEEK_END);
  // `> /dev/stderr` in a script empties the file.
  if (end < copied_) copied_ = 0;
  while (copied_ < end) {
    const ssize_t count = ::pread(file_.get(), block.data(), block.size(), copied_);
    if (count <= 0) return;
    copied_ += count;
    take({block.data(), static_cast<std::size_t>(count)});
  }
}

void ScriptLog::finish() {
  pass_on();
  if (!line_.empty()) take("\n");
}

void ScriptLog::take(std::string_view bytes) {
  constexpr std::size_t kLongestLine = 1000;  // totals are never further in
  // A log that cannot be written must not decide the fate of the work.
  [[maybe_unused]] const ssize_t written = ::write(attempt_log_.get(), bytes.data(), bytes.size());
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    line_ += bytes.substr(0, std::min(end, kLongestLine - line_.size()));
    if (end == std::string_view::npos) return;
    totals_.read_line(line_);
    line_.clear();
    bytes.remove_prefix(end + 1);
  }
}

}  // namespace etl
