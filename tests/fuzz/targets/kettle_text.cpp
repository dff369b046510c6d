// A line of switches, then a line each for the separator, the enclosure and the escape, then the text.
// c: as CsvInput, with line breaks in enclosures and no escape   e: empty lines are rows   m: a lone CR ends no line
// f: fixed width   g: widths count bytes of GBK

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "fuzz/target.hpp"
#include "kettle_files/record_blocks.hpp"

namespace etl::fuzz {
namespace {

kettle::TextDialect take_dialect(std::string_view& input) {
  const Switches with(input);
  kettle::TextDialect dialect{.width = 3, .breaks_in_enclosures = with['c'], .keeps_empty_lines = with['e']};
  dialect.returns_end_lines = !with['m'];
  for (std::string* mark : {&dialect.separator, &dialect.enclosure, &dialect.escape}) {
    *mark = take_line(input);
    if (mark->find('\r') != std::string::npos) fail("the steps refuse a line break as a mark");
  }
  if (with['c']) dialect.escape.clear();
  if (with['f'] && !with['c']) dialect.slots = {{0, 2}, {2, 4}, {5, 3}};
  if (with['g']) dialect.slot_encoding = "gbk";
  return dialect;
}

std::string cut_fields(std::string text, const kettle::TextDialect& dialect) {
  const kettle::CutText cut = kettle::cut_text(text, dialect);
  require(cut.rows.size() == cut.lines.size(), "each row has all its fields");
  std::string shown;
  for (const std::string_view field : cut.rows.fields) {
    require(data::is_valid_utf8(field), "a field is UTF-8");
    shown += fmt::format("{}:{},", field.size(), field);
  }
  return shown;
}

bool fuzz_kettle_text(std::string_view input) {
  if (!data::is_valid_utf8(input)) return false;
  const kettle::TextDialect dialect = take_dialect(input);
  kettle::RecordBlocks blocks([&] { return std::exchange(input, {}); }, "input", dialect);
  const std::string text = blocks.next();
  const std::string fields = cut_fields(text, dialect);
  const std::size_t first = dialect.whole_records(std::string_view(text).substr(0, text.size() / 2));
  require_same(fields, cut_fields(text.substr(0, first), dialect) + cut_fields(text.substr(first), dialect),
               "where a block ends changes nothing");
  return !fields.empty();
}

const bool kKettleTextAdded = add_target("kettle_text", fuzz_kettle_text);

}  // namespace
}  // namespace etl::fuzz
