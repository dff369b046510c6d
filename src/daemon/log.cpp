#include "daemon/log.hpp"

#include <fmt/chrono.h>
#include <spdlog/details/file_helper.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace etl {
namespace {

// spdlog's own takes every day to have 24 hours.
class DailySink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit DailySink(std::string stem) : stem_(std::move(stem)) { turn_to(spdlog::log_clock::now()); }

 private:
  void turn_to(spdlog::log_clock::time_point time) {
    const std::string name = fmt::format("{}_{:%Y%m%d}.log", stem_, fmt::localtime(time));
    if (name != file_.filename()) file_.open(name);
  }

  void sink_it_(const spdlog::details::log_msg& message) override {
    turn_to(message.time);
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    file_.write(line);
  }

  void flush_() override { file_.flush(); }

  std::string stem_;
  spdlog::details::file_helper file_;
};

std::unique_ptr<spdlog::logger> logger;

}  // namespace

void start_log(const std::string& program, const fs::path& folder) {
  auto file = std::make_shared<DailySink>(folder / program);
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
