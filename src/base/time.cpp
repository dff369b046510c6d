#include "base/time.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <chrono>

#include "base/text.hpp"

namespace etl {
namespace {

template <typename Clock>
std::int64_t read_clock() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now().time_since_epoch()).count();
}

constexpr std::array<std::pair<std::string_view, Millis>, 5> kUnits{
    {{"d", kDay}, {"h", kHour}, {"m", kMinute}, {"s", kSecond}, {"ms", 1}}};

}  // namespace

Instant wall_clock() { return read_clock<std::chrono::system_clock>(); }
Millis steady_clock() { return read_clock<std::chrono::steady_clock>(); }

std::optional<Millis> parse_duration(std::string_view text) {
  if (trim(text).empty()) return std::nullopt;
  Millis total = 0;
  while (!(text = trim(text)).empty()) {
    std::uint32_t count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc{}) return std::nullopt;
    text = trim({end, text.end()});
    const std::string_view unit = text.substr(0, text.find_first_not_of("dhms"));
    Millis scale = 0;
    for (const auto& [name, millis] : kUnits) scale = name == unit ? millis : scale;
    total += count * scale;
    if (scale == 0 || total > 36500 * kDay) return std::nullopt;
    text.remove_prefix(unit.size());
  }
  return total;
}

std::string format_duration(Millis span) {
  if (span < kSecond) return fmt::format("{}ms", span);
  if (span < kMinute) return fmt::format("{:.3g}s", static_cast<double>(span) / kSecond);
  std::string text;
  for (const auto& [name, millis] : kUnits) {
    if (millis >= kSecond && span >= millis) text += fmt::format("{}{}", span / millis, name);
    span %= millis;
  }
  return text;
}

}  // namespace etl
