#pragma once

#include <string>
#include <string_view>

namespace etl::flow {

// The longest text that a function makes.
inline constexpr std::size_t kMaxValueBytes = std::size_t{64} << 20;

// Each changes the case of every letter, one for one, and gives a view of `scratch`.
std::string_view upper_case(std::string_view text, std::string& scratch);
std::string_view lower_case(std::string_view text, std::string& scratch);
// At most `count` characters, after the first `skip`.
std::string_view characters(std::string_view text, std::size_t skip, std::size_t count = std::string_view::npos);

}  // namespace etl::flow
