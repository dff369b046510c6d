#pragma once

#include "expression/chunk.hpp"
#include "formats/record_speller.hpp"

namespace etl::flow {

// Spells a chunk as the speller would. Nearly all rows need no quote, check or other notation, and those are written
// straight from their columns. `first_row` counts from 1, for messages.
void spell_chunk(const Chunk& chunk, const Schema& fields, const data::FileFormat& format, std::int64_t first_row,
                 data::RecordSpeller& speller);

}  // namespace etl::flow
