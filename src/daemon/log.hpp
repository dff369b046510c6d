#pragma once

#include <fmt/core.h>

#include <string>

#include "base/files.hpp"

namespace etl {

enum class LogLevel { Info, Warning, Error };

// From now on lines go to <folder>/<program>_YYYYMMDD.log, and warnings to standard error too.
void start_log(const std::string& program, const fs::path& folder);
// Returns false, and does nothing, before start_log.
bool write_log(LogLevel level, std::string_view line);

template <typename... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::Info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::Warning, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace etl
