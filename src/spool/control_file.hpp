#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/date.hpp"

namespace etl {

inline constexpr std::size_t kMostFilesInDelivery = 100'000;
inline constexpr std::size_t kLargestControlFile = 32 << 20;

struct ControlName {
  std::string source;       // upper case
  std::string digits;       // YYYYMMDD, whether or not there is such a day
  bool short_form = false;  // it is a control file only if the source is defined

  // Reads dir.<SOURCE>YYYYMMDD, dir.<SOURCE>.YYYYMMDD and D<SOURCE>MMDD, in any letter case.
  static std::optional<ControlName> parse(std::string_view name, Date today);
  std::optional<Date> date() const { return Date::try_parse(digits); }
};

struct ControlLine {
  std::string name;
  std::int64_t bytes = -1;  // -1 where not stated
  std::int64_t records = -1;
};

struct ControlFile {
  std::vector<ControlLine> lines;  // those that name a usable file
  std::string defect;              // the first thing wrong with it

  static ControlFile parse(std::string_view text);
};

}  // namespace etl
