#pragma once

// Kettle's way of cutting text into fields. Unlike a load's, it keeps spaces, fills short lines, cuts long ones, and
// takes an enclosure as one only at the start of a field.

#include <deque>
#include <string>
#include <vector>

#include "rows/text_rows.hpp"

namespace etl::kettle {

// A line of just this byte, which UTF-8 never has, is counted but not read.
inline constexpr char kDroppedLine = '\xFE';

struct TextDialect {
  struct Slot {
    std::size_t start = 0;
    std::size_t size = 0;
  };

  std::size_t width = 0;
  std::string separator;
  std::string enclosure;
  std::string escape;
  bool breaks_in_enclosures = false;
  bool keeps_empty_lines = false;
  bool returns_end_lines = true;  // even in a file that has line feeds
  std::vector<Slot> slots;        // if there are any, lines are cut, not split
  std::string slot_encoding;      // if given, slots count its bytes, not characters

  // Of what the escape at this place protects; 0 if there is none.
  std::size_t escaped_size(std::string_view text, std::size_t at) const;
  // How much of the text is whole records.
  std::size_t whole_records(std::string_view text) const;
};

struct CutText {
  data::TextRows rows;
  std::vector<std::uint32_t> lines;  // where each row starts, from 0
  std::uint32_t line_count = 0;
  std::deque<std::string> held;
};

// The text is whole records, and is changed in place.
CutText cut_text(std::string& text, const TextDialect& dialect);

}  // namespace etl::kettle
