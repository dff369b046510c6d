#pragma once

// Microsoft's compound file, the container of an xls workbook.

#include <optional>
#include <string>
#include <string_view>

namespace etl::flow {

inline constexpr std::string_view kCompoundFileMark = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

// A stream that lies directly under the root.
std::optional<std::string> read_compound_stream(std::string_view file, std::string_view name);
// A file with that one stream.
std::string make_compound_file(std::string_view name, std::string stream);

}  // namespace etl::flow
