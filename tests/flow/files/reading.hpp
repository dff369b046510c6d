#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/error.hpp"
#include "flow_files/records.hpp"

namespace etl::flow {

using Lines = std::vector<std::string>;

// Each row as its fields between bars, with ~ for NULL; a faulty one as ! and the reason.
inline Lines read_lines(DocumentReader& reader, const Document& document, std::size_t width) {
  Lines lines;
  Records records(width);
  data::TextRows rows;
  reader.open(document);
  for (bool more = true; more; records.clear()) {
    more = reader.read(records);
    records.lend(rows);
    const std::size_t first = lines.size();
    for (std::size_t row = 0; row < records.size(); ++row) {
      std::string& line = lines.emplace_back();
      for (std::size_t i = 0; i < width; ++i) {
        line.append(i > 0 ? "|" : "").append(data::is_null(rows.at(row, i)) ? "~" : rows.at(row, i));
      }
    }
    for (const data::Fault& fault : records.faults()) lines[first + fault.row] = "!" + fault.reason;
  }
  return lines;
}

inline auto fails_with(const std::string& words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

inline std::string times(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

}  // namespace etl::flow
