#include "base/quantities.hpp"

#include <charconv>

#include "base/text.hpp"

namespace etl {

std::optional<double> parse_real(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::optional<double> parse_percent(std::string_view text) {
  text = trim(text);
  if (!text.ends_with('%')) return std::nullopt;
  const auto percent = parse_real(trim(text.substr(0, text.size() - 1)));
  return percent && *percent >= 0 && *percent <= 100 ? percent : std::nullopt;
}

std::optional<std::int64_t> parse_megabytes(std::string_view text) {
  constexpr std::int64_t kMost = 1 << 20;
  std::string size = to_upper(trim(text));
  if (size.ends_with('B')) size.pop_back();
  const std::size_t unit = size.empty() ? std::string::npos : std::string_view("MGT").find(size.back());
  if (unit == std::string::npos) return std::nullopt;
  size.pop_back();
  const std::int64_t count = parse_integer(trim(size)).value_or(0);
  if (count < 1 || count > kMost) return std::nullopt;
  return count << (10 * unit);
}

}  // namespace etl
