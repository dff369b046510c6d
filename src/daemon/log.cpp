#include "daemon/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/daily_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace etl {
namespace {

struct CompactDateName {
  static std::string calc_filename(const std::string& stem, const std::tm& day) {
    return fmt::format("{}_{:04}{:02}{:02}.log", stem, day.tm_year + 1900, day.tm_mon + 1, day.tm_mday);
  }
};

std::unique_ptr<spdlog::logger> logger;

}  // namespace

void start_log(const std::string& program, const fs::path& folder) {
  auto file = std::make_shared<spdlog::sinks::daily_file_sink<std::mutex, CompactDateName>>(folder / program, 0, 0);
  auto console = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  console->set_level(spdlog::level::warn);
  logger = std::make_unique<spdlog::logger>(program, spdlog::sinks_init_list{console, file});
  logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %n %l: %v");
  logger->flush_on(spdlog::level::info);
}

bool write_log(LogLevel level, std::string_view line) {
  if (!logger) return false;
  logger->log(level == LogLevel::Info      ? spdlog::level::info
              : level == LogLevel::Warning ? spdlog::level::warn
                                           : spdlog::level::err,
              spdlog::string_view_t(line.data(), line.size()));
  return true;
}

}  // namespace etl
