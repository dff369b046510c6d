// Lines: switches for the format, a letter for each column's type, and then the data file.

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "formats/inference.hpp"
#include "formats/record_reader.hpp"
#include "formats/record_writer.hpp"
#include "fuzz/memory_file.hpp"
#include "fuzz/target.hpp"
#include "rows/converter.hpp"

namespace etl::fuzz {
namespace {

using data::FileFormat;
using data::Kind;

data::Schema columns_by_letters(std::string_view letters) {
  static const std::map<char, data::Type> kTypes{
      {'b', {.kind = Kind::Boolean}},
      {'i', {.kind = Kind::Integer}},
      {'u', {.kind = Kind::Integer, .bits = 16, .is_unsigned = true}},
      {'m', data::decimal_type(12, 2)},
      {'M', {.kind = Kind::Decimal, .precision = 18, .scale = 9, .stored_as_number = true}},
      {'w', data::decimal_type(30, 4)},
      {'W', data::decimal_type(0, data::kAnyScale)},
      {'f', {.kind = Kind::Float}},
      {'F', {.kind = Kind::Float, .bits = 32}},
      {'d', {.kind = Kind::Date}},
      {'t', {.kind = Kind::Time, .scale = 3}},
      {'s', {.kind = Kind::Timestamp, .scale = 6}},
      {'x', {.kind = Kind::Binary, .length = 8}},
      {'c', {.length = 4}},
      {'n', {.stored_as_number = true}}};
  data::Schema columns;
  for (const char letter : letters.substr(0, 6)) {
    const auto known = kTypes.find(letter);
    columns.push_back({fmt::format("c{}", columns.size()), known == kTypes.end() ? data::Type{} : known->second});
  }
  return columns;
}

FileFormat format_by_switches(Switches on, std::size_t width) {
  static const std::map<char, std::string> kEncodings{
      {'g', "gbk"},    {'G', "gb18030"}, {'j', "shift_jis"}, {'l', "cp1252"}, {'u', "utf-16le"},  {'U', "utf-16"},
      {'e', "ibm037"}, {'E', "ibm935"},  {'H', "cp1255"},    {'v', "cp1258"}, {'B', "big5-hkscs"}};
  FileFormat format;
  for (const auto& [letter, name] : kEncodings) format.encoding = on[letter] ? name : format.encoding;
  if (on['f']) {
    for (std::size_t i = 0; i < width; ++i) format.widths.push_back(i % 2 == 0 ? 4 : 10);
  } else {
    format.delimiter = on['@'] ? "|@|" : on[','] ? "," : on['t'] ? "\t" : on['_'] ? " " : on['w'] ? "，" : "|";
    format.quote = on['q'] ? '"' : '\0';
  }
  format.header = on['h'];
  format.skip_rows = on['s'] ? 2 : 0;
  if (on['n']) format.null_text = format.encoding == "shift_jis" ? "¥N" : "\\N";
  format.empty_rows = on['k'] ? data::EmptyRows::Skip : on['r'] ? data::EmptyRows::Reject : data::EmptyRows::Load;
  if (on['d']) format.notation = {',', '.', "DD/MM/YYYY", "HHMISS", "DD/MM/YYYY HH:MI"};
  return format;
}

struct FileReading {
  std::vector<std::string> names;
  data::TextRowsBuilder good;
  std::string good_text;
  std::string lines;
  std::string rejects;
  std::int64_t records = 0;
  bool refused = false;
};

std::string field_text(std::string_view field) { return data::is_null(field) ? "null " : fmt::format("<{}> ", field); }

void read_records(const fs::path& path, const FileFormat& format, std::size_t width, FileReading& reading) {
  data::RecordReader reader(path, format);
  if (format.header) reading.names = reader.take_names();
  data::TextRows rows;
  for (std::vector<data::Reject> rejects; reader.next(width, rows, rejects); rejects.clear()) {
    require(rows.fields.size() % width == 0, "rows are whole");
    for (const std::string_view field : rows.fields) {
      require(data::is_valid_utf8(field) && field.find('\0') == std::string_view::npos, "fields are text", field);
      reading.good.add(field);
      reading.good_text += field_text(field);
    }
    for (std::size_t row = 0; row < rows.size(); ++row) reading.lines += fmt::format("{} ", reader.locate(row).line);
    for (const data::Reject& reject : rejects) {
      reading.rejects += fmt::format("{}: {}: {}\n", reject.line, reject.reason, reject.record);
    }
    reading.records += std::ssize(rows) + std::ssize(rejects);
  }
  require(reading.records == reader.records(), "read = good + rejected");
}

FileReading reading_of(const fs::path& path, const FileFormat& format, std::size_t width) {
  FileReading reading;
  try {
    read_records(path, format, width, reading);
  } catch (const Error&) {
    reading = {.refused = true};
  }
  return reading;
}

void check_blocks(const fs::path& path, FileFormat format, std::size_t width, const FileReading& whole) {
  format.block_bytes = 1 + fs::file_size(path) % 41;
  const FileReading pieces = reading_of(path, format, width);
  const auto all = [](const FileReading& reading) {
    return fmt::format("{} {}\n{}\n{}\n{}", reading.refused, join(reading.names, "|"), reading.good_text, reading.lines,
                       reading.rejects);
  };
  require_same(all(whole), all(pieces), "block boundaries change nothing");
}

// Such a start overrides the format.
bool starts_with_mark(std::string_view bytes) {
  constexpr std::array<std::string_view, 7> kMarks{"\x1F\x8B", "(\xB5", "PK", "\xD0\xCF", "\xFD", "7z", "Rar"};
  return byte_order_mark(bytes) ||
         std::ranges::any_of(kMarks, [&](std::string_view mark) { return bytes.starts_with(mark); });
}

bool names_delimiter(std::string_view text) { return to_lower(text).find("sep=") != std::string::npos; }

// Counted in a way that shares nothing with the reader.
void check_line_count(std::string_view bytes, const FileReading& reading) {
  if (starts_with_mark(bytes) || names_delimiter(bytes) || bytes.find_first_of("\r\x1A\xBB") < bytes.size()) return;
  const auto filled = [](std::string_view line) { return line.find_first_not_of(' ') < line.size(); };
  require(std::ranges::count_if(split(bytes, '\n'), filled) == reading.records, "each line is a record");
}

void check_written(const data::TextRows& rows, FileFormat format, const FileReading& reading) {
  if (names_delimiter(reading.good_text)) return;
  // It has no backslash or tilde, and their bytes are read as a yen sign and an overline.
  if (format.encoding == "shift_jis" && reading.good_text.find_first_of("\\~") != std::string::npos) return;
  format.skip_rows = 0;
  format.header = false;
  const MemoryFile file;
  try {
    data::RecordWriter writer(file.path(), data::Compression::None, format, data::Schema(rows.width));
    writer.write(rows, 0, rows.size());
    writer.finish();
    if (writer.losses().blurred > 0 || (format.encoding != "utf-16" && starts_with_mark(read_file(file.path()))))
      return;
  } catch (const Error&) {
    return;
  }
  require_same(reading_of(file.path(), format, rows.width).good_text, reading.good_text, "what we write we read back");
}

std::string standard_text(const data::Column& column, std::size_t row, const data::Type& type) {
  data::ValueBuffer buffer;
  if (type.kind == Kind::Binary) return data::to_hex(column.bytes(row));
  return std::string(type.holds_bytes() ? column.bytes(row) : data::format_number(type, column.number(row), buffer));
}

void check_value(std::string_view given, const data::Column& column, std::size_t row, const data::Type& type,
                 const data::Notation& notation) {
  const std::string text = standard_text(column, row, type);
  data::Converter converter(data::rules_by_position({{"again", type}}), {});
  data::Batch again;
  require(converter.convert({1, {text}}, "", again).empty(), "a value's standard text fits its type", text);
  require(again.columns[0].memory(0) == column.memory(row), "a value's standard text gives it back", text);
  if (type.kind == Kind::Text) require_same(given, text, "text is unchanged");
  if (type.is_number() && type.kind != Kind::Float && notation.thousands == 0) {
    require(data::split_decimal(given) == data::split_decimal(text), "no digit changes", given);
  }
}

bool check_values(const data::TextRows& rows, const data::Schema& columns, const data::Notation& notation) {
  data::Converter converter(data::rules_by_position(columns), notation);
  data::Batch batch;
  const std::vector<data::Fault> faults = converter.convert(rows, "", batch);
  require(batch.rows + faults.size() == rows.size(), "read = converted + rejected");
  for (const data::Fault& fault : faults) require(data::is_valid_utf8(fault.reason), "a reason is text", fault.reason);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string_view given = rows.at(converter.source_row(row), i);
      require(!batch.columns[i].is_null(row) || given.empty(), "only an empty field is NULL", given);
      if (!batch.columns[i].is_null(row)) check_value(given, batch.columns[i], row, columns[i].type, notation);
    }
  }
  return faults.empty();
}

void check_proposed_table(const fs::path& path, const FileFormat& format) {
  const data::Schema columns = data::infer_schema({{path}}, format, false);
  data::TextRows rows;
  const FileReading reading = reading_of(path, format, columns.size());
  reading.good.lend(columns.size(), rows);
  require(check_values(rows, columns, format.notation), "a proposed table holds every value");
}

bool fuzz_text_file(std::string_view input) {
  const Switches on(input);
  const data::Schema columns = columns_by_letters(take_line(input));
  if (columns.empty()) return false;
  const FileFormat format = format_by_switches(on, columns.size());
  const MemoryFile file(input);
  const FileReading reading = reading_of(file.path(), format, columns.size());
  check_blocks(file.path(), format, columns.size(), reading);
  if (reading.refused) return false;
  if (format.encoding == "utf-8" && !on['f'] && !on['q'] && !on['h'] && !on['s'] && !on['k']) {
    check_line_count(input, reading);
  }
  data::TextRows rows;
  reading.good.lend(columns.size(), rows);
  check_written(rows, format, reading);
  const bool converted = check_values(rows, columns, format.notation);
  if (on['p']) check_proposed_table(file.path(), format);
  return converted && reading.rejects.empty() && rows.size() > 0;
}

const bool kTextFileAdded = add_target("text_file", fuzz_text_file);

}  // namespace
}  // namespace etl::fuzz
