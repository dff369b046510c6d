#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace etl::data {

// Writes the position of every `wanted` byte and every line feed to the front of `marks`, using the widest vectors
// that the processor has. Returns how many there are.
std::size_t find_marks(std::string_view text, char wanted, std::vector<std::uint32_t>& marks);

}  // namespace etl::data
