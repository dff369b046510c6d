#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace etl::flow {

static_assert(std::endian::native == std::endian::little);

template <typename Number>
Number number_at(std::string_view bytes, std::size_t at) {
  if (at > bytes.size() || bytes.size() - at < sizeof(Number)) fail("the file is damaged or cut short");
  Number number;
  std::memcpy(&number, bytes.data() + at, sizeof number);
  return number;
}

// Each number is written in the size that is named.
template <typename Number, typename... Values>
void append_as(std::string& bytes, Values... values) {
  for (const Number number : {static_cast<Number>(values)...}) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
}

}  // namespace etl::flow
