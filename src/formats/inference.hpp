#pragma once

#include <vector>

#include "formats/file_format.hpp"
#include "step/protocol.hpp"

namespace etl::data {

// Reads the files whole, and proposes columns that hold every value unchanged, with room to grow. They are named by
// the header, or c1, c2 and so on. `numbers_are_binary` is for SQLite, whose decimals keep 15 digits.
Schema infer_schema(const std::vector<InputFile>& files, const FileFormat& format, bool numbers_are_binary);

}  // namespace etl::data
