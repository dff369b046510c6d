#pragma once

#include <string>
#include <string_view>

#include "expression/chunk.hpp"

namespace etl::flow {

// Appends the chunk as its columns' own buffers, little-endian.
void encode_chunk(const Chunk& chunk, std::string& bytes);
// Takes one chunk off the front. Throws if the bytes are not one; whether it fits a schema is for the caller to check.
Chunk decode_chunk(std::string_view& bytes);

}  // namespace etl::flow
