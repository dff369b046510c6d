#include "formats/inference.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "formats/file_source.hpp"
#include "formats/record_reader.hpp"

namespace etl::data {
namespace {

constexpr int kWidestDecimal = 38;
constexpr int kBinaryDigits = 15;

// The kinds that every value of one field so far would fit, best first.
class Candidates {
 public:
  void see(std::string_view text, const Notation& notation) {
    if (is_null(text)) return;
    seen_ = true;
    longest_ = std::max(longest_, count_characters(text));
    std::erase_if(kinds_, [&](Kind kind) { return !fits(kind, text, notation); });
  }

  Type propose(bool numbers_are_binary) const {
    const Kind kind = seen_ && !kinds_.empty() ? kinds_[0] : Kind::Text;
    const int digits = whole_digits_ + scale_;
    if (kind == Kind::WideDecimal && digits <= (numbers_are_binary ? kBinaryDigits : kWidestDecimal)) {
      return decimal_type(digits < kMaxNarrowDigits ? kMaxNarrowDigits : kWidestDecimal, scale_);
    }
    if (kind != Kind::Text && kind != Kind::WideDecimal) return {.kind = kind, .scale = kMicroDigits};
    const auto length = static_cast<std::int64_t>(std::bit_ceil(std::max<std::size_t>(2 * longest_, 16)));
    return {.length = seen_ && length <= 256 ? length : 0};
  }

 private:
  bool fits(Kind kind, std::string_view text, const Notation& notation) {
    const Type type{.kind = kind, .scale = kind == Kind::WideDecimal ? kAnyScale : kMicroDigits};
    // 0755 and +86 are codes: as numbers they would lose a character.
    const bool code = text.starts_with('+') || (text.size() > 1 && text[0] == '0' && is_digit(text[1]));
    if (type.is_number() && code) return false;
    if (kind == Kind::Integer && text.find(notation.decimal_mark) != std::string_view::npos) return false;
    std::int64_t number = 0;
    if (kind != Kind::WideDecimal) return number_parser(kind)(text, type, notation, number) == Problem::None;
    if (parse_bytes(text, type, notation, scratch_) != Problem::None) return false;
    const std::size_t point = text.find('.');
    whole_digits_ = std::max(whole_digits_, static_cast<int>(split_decimal(text)->whole.size()));
    if (point != std::string_view::npos) scale_ = std::max(scale_, static_cast<int>(text.size() - point - 1));
    return true;
  }

  std::vector<Kind> kinds_{Kind::Date, Kind::Time, Kind::Timestamp, Kind::Integer, Kind::WideDecimal};
  bool seen_ = false;
  std::size_t longest_ = 0;
  int whole_digits_ = 0;
  int scale_ = 0;
  std::string scratch_;
};

// With no header, the first record cannot tell an empty last field from a trailing delimiter, but the others can.
std::size_t count_fields(const std::vector<InputFile>& files, const FileFormat& format) {
  if (!format.widths.empty()) return format.widths.size();
  for (const InputFile& file : files) {
    const std::size_t width = RecordReader(file.path, format).take_names().size();
    if (width == 0) continue;
    RecordReader reader(file.path, format);
    TextRows rows;
    for (std::vector<Reject> rejects; reader.next(width + 1, rows, rejects) && rejects.empty();) {
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (!is_null(rows.at(row, width))) return width + 1;
      }
    }
    return width;
  }
  return 0;
}

}  // namespace

Schema infer_schema(const std::vector<InputFile>& files, const FileFormat& format, bool numbers_are_binary) {
  for (const InputFile& file : files) {
    if (!fs::is_regular_file(file.path))
      fail("{} cannot be read twice, as proposing a table needs", file.path.native());
  }
  FileSource source(files, format);
  const std::vector<std::string> names = source.names();
  const std::size_t width = format.header ? names.size() : count_fields(files, format);
  if (width == 0) fail("the files are empty, so no table can be proposed");
  std::vector<Candidates> fields(width);
  source.start(width);
  TextRows rows;
  for (std::vector<Reject> rejects; source.next(rows, rejects); rejects.clear()) {
    for (std::size_t i = 0; i < rows.fields.size(); ++i) fields[i % width].see(rows.fields[i], format.notation);
  }
  Schema schema;
  for (std::size_t i = 0; i < width; ++i) {
    const std::string name = format.header ? names[i] : fmt::format("c{}", i + 1);
    if (name.empty() || find_field(schema, name)) fail("field {} of the header needs a name of its own", i + 1);
    schema.push_back({name, fields[i].propose(numbers_are_binary)});
  }
  return schema;
}

}  // namespace etl::data
