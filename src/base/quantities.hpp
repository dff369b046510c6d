#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace etl {

// Each is empty unless the whole text is such a quantity.

std::optional<double> parse_real(std::string_view text);
// From "0%" to "100%".
std::optional<double> parse_percent(std::string_view text);
// "512M", "4GB", "1 t"; more than nothing.
std::optional<std::int64_t> parse_megabytes(std::string_view text);

}  // namespace etl
