#include "flow_files/dbase_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "expression/conversion.hpp"
#include "flow_files/little_endian.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

constexpr std::size_t kDbaseEntry = 32;

std::optional<fs::path> companion(fs::path path, std::string_view extension) {
  for (const std::string& spelling : {std::string(extension), to_upper(extension)}) {
    if (fs::exists(path.replace_extension(spelling))) return path;
  }
  return std::nullopt;
}

std::string declared_code_page(const fs::path& path, std::uint8_t language) {
  static const std::map<int, int> kPages{
      {0x01, 437}, {0x02, 850}, {0x03, 1252}, {0x08, 865},  {0x09, 437},  {0x0A, 850},  {0x0B, 437},  {0x0D, 437},
      {0x0E, 850}, {0x0F, 437}, {0x10, 850},  {0x11, 437},  {0x12, 850},  {0x13, 932},  {0x14, 850},  {0x15, 437},
      {0x16, 850}, {0x17, 865}, {0x18, 437},  {0x19, 437},  {0x1A, 850},  {0x1B, 437},  {0x1C, 863},  {0x1D, 850},
      {0x1F, 852}, {0x22, 852}, {0x23, 852},  {0x24, 860},  {0x25, 850},  {0x26, 866},  {0x37, 850},  {0x40, 852},
      {0x4D, 936}, {0x4E, 949}, {0x4F, 950},  {0x50, 874},  {0x57, 1252}, {0x58, 1252}, {0x59, 1252}, {0x64, 852},
      {0x65, 866}, {0x66, 865}, {0x67, 861},  {0x6A, 737},  {0x6B, 857},  {0x78, 950},  {0x79, 949},  {0x7A, 936},
      {0x7B, 932}, {0x7C, 874}, {0x7D, 1255}, {0x7E, 1256}, {0xC8, 1250}, {0xC9, 1251}, {0xCA, 1254}, {0xCB, 1253}};
  if (const auto file = companion(path, ".cpg")) {
    const std::string name(trim(without_bom(read_file(*file, 1024))));
    return name == "65001" ? "UTF-8" : all_digits(name) ? "CP" + name : name;
  }
  return kPages.contains(language) ? fmt::format("CP{}", kPages.at(language)) : "UTF-8";
}

std::optional<Type> dbase_type(const DbaseTable::Column& column, bool visual_foxpro) {
  const auto sized = [&](std::size_t size, const Type& type) {
    return column.size == size ? std::optional(type) : std::nullopt;
  };
  switch (column.letter) {
    case 'C':
    case 'M':
      return kText;
    case 'N':
      if (column.decimals == 0 && column.size <= data::kMaxNarrowDigits) return kInteger;
      return data::decimal_type(std::max(static_cast<int>(column.size), column.decimals), column.decimals);
    case 'F':
      return kFloat;
    case 'L':
      return sized(1, kBoolean);
    case 'D':
      return sized(8, kDate);
    case 'I':
      return sized(4, kInteger);
    case 'Y':
      return sized(8, data::decimal_type(19, 4));
    case 'T':
      return sized(8, kTimestamp);
    case 'B':
      return visual_foxpro ? sized(8, kFloat) : std::nullopt;
    default:
      return std::nullopt;
  }
}

class DbaseReader final : public DocumentReader {
 public:
  DbaseReader(std::vector<std::string> names, std::string encoding)
      : names_(std::move(names)), encoding_(std::move(encoding)) {}

  void open(const Document& document) override {
    table_.emplace(document.path, encoding_);
    chosen_.clear();
    Schema fields;
    for (const auto& column : table_->columns()) fields.push_back(column.field);
    for (const std::string& name : names_) {
      const auto found = data::find_field(fields, name);
      if (!found) fail("{} has no field \"{}\"{}", document.name(), name, suggestion(name, data::field_names(fields)));
      chosen_.push_back(&table_->columns()[*found]);
    }
  }

  bool read(Records& records) override {
    while (!records.full()) {
      if (!table_->next()) return false;
      records.add_row(table_->record_number());
      for (std::size_t field = 0; field < chosen_.size(); ++field) {
        try {
          if (const std::string_view text = table_->value(*chosen_[field]); !text.empty()) records.set(field, text);
        } catch (const RowError& error) {
          records.spoil(names_[field], error.code, error.what());
        }
      }
    }
    return true;
  }
  std::string describe(std::int64_t place) const override { return fmt::format("record {}", place); }

 private:
  std::vector<std::string> names_;
  std::string encoding_;
  std::optional<DbaseTable> table_;
  std::vector<const DbaseTable::Column*> chosen_;
};

}  // namespace

DbaseTable::DbaseTable(const fs::path& path, const std::string& encoding)
    : path_(path), name_(escape_bytes(path.filename().native())), file_(path) {
  std::string header(kDbaseEntry, 0);
  const bool whole = file_.read(header.data(), kDbaseEntry) == kDbaseEntry;
  version_ = header[0];
  count_ = number_at<std::uint32_t>(header, 4);
  record_size_ = number_at<std::uint16_t>(header, 10);
  const std::size_t header_size = number_at<std::uint16_t>(header, 8);
  const bool known = (version_ & 7) == 3 || version_ == 0xF5 || (version_ >= 0x30 && version_ <= 0x32);
  if (!whole || !known || header_size <= kDbaseEntry) fail("{} is not a table of dBase III or IV, or of FoxPro", name_);
  encoding_.emplace(encoding.empty() ? declared_code_page(path, header[29]) : encoding);
  header.resize(header_size - kDbaseEntry);
  if (file_.read(header.data(), header.size()) < header.size()) fail("{} is cut short", name_);
  read_columns(header);
}

void DbaseTable::read_columns(std::string_view header) {
  const bool visual_foxpro = version_ >= 0x30 && version_ <= 0x32;
  std::size_t offset = 1;
  int null_bits = 0;
  for (; header.size() >= kDbaseEntry && header[0] != '\r'; header.remove_prefix(kDbaseEntry)) {
    Column column{.letter = header[11],
                  .offset = offset,
                  .size = number_at<std::uint8_t>(header, 16),
                  .decimals = number_at<std::uint8_t>(header, 17)};
    // Clipper and FoxPro keep the high byte of a long text's size there.
    if (column.letter == 'C') column.size += std::size_t{256} * std::exchange(column.decimals, 0);
    offset += column.size;
    if (column.letter == '0') {
      null_flags_ = column.offset;
      continue;
    }
    column.field.name = trim(decoded(header.substr(0, std::min<std::size_t>(11, header.find('\0')))));
    const auto type = dbase_type(column, visual_foxpro);
    if (!type)
      fail("{}: the field {} has the type {}, which cannot be read", name_, column.field.name,
           data::shown(header.substr(11, 1)));
    column.field.type = *type;
    if (visual_foxpro && (header[18] & 2) != 0) column.null_bit = null_bits++;
    columns_.push_back(std::move(column));
  }
  if (columns_.empty() || offset > record_size_) fail("{} is damaged: its fields do not fit its records", name_);
}

bool DbaseTable::next() {
  while (number_ < count_) {
    if (unread_.empty()) {
      block_.resize(record_size_ * (65'536 / record_size_));
      unread_ = {block_.data(), file_.read(block_.data(), block_.size())};
    }
    if (unread_.size() < record_size_) fail("{} is cut short: it has {} of its {} records", name_, number_, count_);
    record_ = unread_.substr(0, record_size_);
    unread_.remove_prefix(record_size_);
    ++number_;
    if (record_[0] != '*') return true;
  }
  return false;
}

std::string_view DbaseTable::decoded(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](signed char byte) { return byte > 0; })) return bytes;
  if (encoding_->decode(bytes, text_)) return text_;
  throw RowError(fmt::format("{} is not valid {}; is the encoding right?", data::shown(bytes), encoding_->name()),
                 "encoding");
}

std::string_view DbaseTable::memo(std::string_view link) {
  const std::size_t block =
      link.size() == 4 ? number_at<std::uint32_t>(link, 0) : parse_integer(trim(link)).value_or(0);
  if (block == 0 || link == "    ") return {};
  if (!memos_) {
    auto file = companion(path_, ".fpt");
    foxpro_memos_ = file.has_value();
    if (!file) file = companion(path_, ".dbt");
    if (!file) fail("{} has memos, but no .dbt or .fpt file lies beside it", name_);
    memos_ = read_file(*file, kMaxHeldBytes);
  }
  const std::string_view all = *memos_;
  const std::size_t own_size = foxpro_memos_      ? __builtin_bswap16(number_at<std::uint16_t>(all, 6))
                               : version_ == 0x83 ? 0
                                                  : number_at<std::uint16_t>(all, 20);
  const std::size_t at = block * (own_size == 0 ? 512 : own_size);
  if (at >= all.size()) fail("{}: the memo of record {} is missing", name_, number_);
  if (!foxpro_memos_ && !all.substr(at).starts_with("\xFF\xFF\x08")) return all.substr(at, all.find('\x1A', at) - at);
  const auto stated = number_at<std::uint32_t>(all, at + 4);
  const std::size_t size = foxpro_memos_ ? __builtin_bswap32(stated) : stated - 8;
  if (size > all.size() - at - 8) fail("{}: the memo of record {} is cut short", name_, number_);
  return all.substr(at + 8, size);
}

std::string_view DbaseTable::value(const Column& column) {
  constexpr std::int64_t kJulian1970 = 2'440'588;
  if (column.null_bit >= 0 && null_flags_ > 0 &&
      (number_at<std::uint8_t>(record_, null_flags_ + column.null_bit / 8) >> column.null_bit % 8 & 1) != 0) {
    return {};
  }
  const std::string_view bytes = record_.substr(column.offset, column.size);
  const std::string_view filled = bytes.substr(0, bytes.find_last_not_of(std::string_view(" \0", 2)) + 1);
  switch (column.letter) {
    case 'C':
      return decoded(filled);
    case 'M':
      return decoded(memo(bytes));
    case 'L':
      return filled == "?" ? "" : decoded(filled);
    case 'D':
      if (filled.size() < 8 || !all_digits(filled)) return decoded(filled);
      if (filled == "00000000") return {};
      return text_.assign(filled).insert(6, 1, '-').insert(4, 1, '-');
    case 'I':
      return cell_text(Cell::of_number(number_at<std::int32_t>(bytes, 0)), kInteger, text_);
    case 'Y':
      return cell_text(Cell::of_number(number_at<std::int64_t>(bytes, 0)), data::decimal_type(18, 4), text_);
    case 'B':
      return cell_text(Cell::of_real(number_at<double>(bytes, 0)), kFloat, text_);
    case 'T': {
      const std::int64_t day = number_at<std::uint32_t>(bytes, 0) - kJulian1970;
      if (filled.empty()) return {};
      if (day < data::kFirstDay || day > data::kLastDay)
        throw RowError("the date is not of the years 1 to 9999", "range");
      const std::int64_t millis = number_at<std::uint32_t>(bytes, 4) % 86'400'000;
      return cell_text(Cell::of_number(day * data::kMicrosPerDay + millis * 1000), kTimestamp, text_);
    }
    default:
      // Shapefiles mark a missing number with stars.
      return filled.find_first_not_of("* .") == std::string_view::npos ? "" : decoded(trim(filled));
  }
}

std::unique_ptr<DocumentReader> make_dbase_reader(std::vector<std::string> names, std::string encoding) {
  return std::make_unique<DbaseReader>(std::move(names), std::move(encoding));
}

}  // namespace etl::flow
