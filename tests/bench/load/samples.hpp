#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace etl::bench {

// A kind of data file, and the table that takes it.
struct Shape {
  std::string name;
  std::vector<std::string> columns;  // each a name and a type
  std::string checksum;              // aggregates that any correct load gives alike
  // Appends the record with this number, in UTF-8 and without its line feed.
  std::function<void(std::int64_t number, std::mt19937_64& random, std::string& line)> record;

  std::string table(const std::string& table_name, const std::string& more = {}) const;
  // Each column's name put into the pattern, as {0}; from the column `first` on.
  std::string each(const std::string& pattern, const std::string& between = ", ", std::size_t first = 0) const;
};

// Call records: 14 typed columns, about 5% of the fields empty, with Chinese names and cities.
Shape call_records();
Shape narrow_records();
Shape wide_records();
Shape long_text_records();

// The record on a line of a round's changes. Three lines in four change a row, scattered over the table; the fourth
// adds one.
inline std::int64_t changed_record(std::int64_t line, std::int64_t rows, int round) {
  constexpr std::int64_t kLargePrime = 2'654'435'761;
  return line % 4 == 3 ? rows * (round + 1) + line : (line * kLargePrime + round) % rows;
}

// The same seed gives the same records in any encoding. `number` chooses the record for each line.
void write_sample(const Shape& shape, const fs::path& path, const std::string& encoding, std::int64_t rows,
                  unsigned seed = 1, const std::function<std::int64_t(std::int64_t line)>& number = std::identity());

}  // namespace etl::bench
