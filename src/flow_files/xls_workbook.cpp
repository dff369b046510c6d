// Read here and not by FreeXL, which gives every cell that has a formula as empty.

#include <algorithm>

#include "flow_files/biff.hpp"
#include "flow_files/compound_file.hpp"
#include "flow_files/escapes.hpp"
#include "flow_files/little_endian.hpp"
#include "flow_files/workbook.hpp"

namespace etl::flow {
namespace {

// Walks through records, and through the contents of one, which may go on in further records.
class BiffCursor {
 public:
  BiffCursor(std::string_view stream, std::size_t at) : stream_(stream), next_(at) {}

  std::size_t next_place() const { return next_; }
  std::string_view body() const { return body_; }
  std::uint16_t next() {
    const auto kind = number_at<std::uint16_t>(stream_, next_);
    const auto size = number_at<std::uint16_t>(stream_, next_ + 2);
    body_ = stream_.substr(next_ + 4, size);
    next_ += 4 + size;
    return kind;
  }
  bool has_more() const { return !body_.empty() || number_at<std::uint16_t>(stream_, next_) == biff::Continue; }

  template <typename Number>
  Number take() {
    if (body_.empty()) go_on();
    const auto number = number_at<Number>(body_, 0);
    body_.remove_prefix(sizeof number);
    return number;
  }
  void skip(std::size_t count) {
    for (; count > body_.size(); go_on()) count -= body_.size();
    body_.remove_prefix(count);
  }

  // Where a text goes on in another record, that one says afresh how wide its characters are.
  std::string text(std::size_t length) {
    const auto flags = take<std::uint8_t>();
    std::size_t extras = (flags & 8) != 0 ? take<std::uint16_t>() * 4 : 0;
    if ((flags & 4) != 0) extras += take<std::uint32_t>();
    std::u16string units;
    for (bool wide = (flags & 1) != 0; units.size() < length;) {
      if (body_.empty()) wide = (take<std::uint8_t>() & 1) != 0;
      units += static_cast<char16_t>(wide ? take<std::uint16_t>() : take<std::uint8_t>());
    }
    skip(extras);
    return from_utf16(units);
  }
  std::string text() { return text(take<std::uint16_t>()); }

 private:
  void go_on() {
    if (next() != biff::Continue) fail("the file is damaged: a record is too short");
  }

  std::string_view stream_;
  std::size_t next_;
  std::string_view body_;
};

double short_number(std::uint32_t bits) {
  const double number =
      (bits & 2) != 0 ? static_cast<std::int32_t>(bits) >> 2 : std::bit_cast<double>(std::uint64_t{bits & ~3U} << 32);
  return (bits & 1) != 0 ? number / 100 : number;
}

void set_boolean_or_error(SheetCell& cell, int value, bool is_error) {
  static const std::map<int, std::string_view> kErrors{{0, "#NULL!"}, {7, "#DIV/0!"}, {15, "#VALUE!"},
                                                       {23, "#REF!"}, {29, "#NAME?"}, {36, "#NUM!"}};
  if (is_error) return cell.set_text(SheetCell::Kind::Error, kErrors.contains(value) ? kErrors.at(value) : "#N/A");
  cell.kind = SheetCell::Kind::Boolean;
  cell.number = value;
}

class XlsWorkbook final : public Workbook {
 public:
  XlsWorkbook(std::string_view file, std::string name) : name_(std::move(name)) {
    naming_the_file([&] {
      auto stream = read_compound_stream(file, "Workbook");
      if (!stream && read_compound_stream(file, "EncryptedPackage")) fail("it is protected by a password");
      if (!stream || number_at<std::uint16_t>(*stream, 4) != biff::kVersion) fail("it is not from Excel 97 or later");
      stream_ = std::move(*stream);
      read_globals();
    });
  }

  // Cells may be stored in any order, so their records are listed and sorted first.
  void open_sheet(std::size_t index) override {
    places_.clear();
    next_ = 0;
    naming_the_file([&] {
      BiffCursor cursor(stream_, starts_.at(index));
      int level = 0;
      do {
        const auto place = static_cast<std::uint32_t>(cursor.next_place());
        const std::uint16_t kind = cursor.next();
        level += kind == biff::Begin ? 1 : kind == biff::End ? -1 : 0;
        if (level == 1 && is_cell(kind)) places_.emplace_back(cursor.take<std::uint16_t>(), place);
      } while (level > 0);
    });
    std::ranges::sort(places_);
  }

  const SheetRow* next() override {
    if (next_ == places_.size()) return nullptr;
    row_.clear();
    row_.number = places_[next_].first + 1;
    naming_the_file([&] {
      for (; next_ < places_.size() && places_[next_].first + 1 == row_.number; ++next_)
        read_cell(places_[next_].second);
    });
    return &row_;
  }

 private:
  void naming_the_file(const std::function<void()>& action) const {
    try {
      action();
    } catch (const Error& error) {
      fail("{}: {}", name_, error.what());
    }
  }

  static bool is_cell(std::uint16_t kind) {
    return kind == biff::SharedLabel || kind == biff::Number || kind == biff::ShortNumber ||
           kind == biff::ShortNumbers || kind == biff::Formula || kind == biff::Label || kind == biff::RichLabel ||
           kind == biff::BooleanOrError;
  }

  void read_globals() {
    BiffCursor cursor(stream_, 0);
    for (std::uint16_t kind = cursor.next(); kind != biff::End; kind = cursor.next()) {
      if (kind == biff::Password) fail("it is protected by a password");
      if (kind == biff::DateMode) styles_.from_1904 = cursor.take<std::uint16_t>() != 0;
      if (kind == biff::Style) styles_.style_formats.push_back(number_at<std::uint16_t>(cursor.body(), 2));
      if (kind == biff::Format) {
        const int id = cursor.take<std::uint16_t>();
        styles_.add_format(id, cursor.text());
      } else if (kind == biff::Sheet && number_at<std::uint8_t>(cursor.body(), 5) == 0) {
        starts_.push_back(cursor.take<std::uint32_t>());
        cursor.skip(2);
        sheets_.push_back(cursor.text(cursor.take<std::uint8_t>()));
      } else if (kind == biff::SharedTexts) {
        cursor.skip(4);
        for (auto left = cursor.take<std::uint32_t>(); left > 0 && cursor.has_more(); --left) {
          shared_.push_back(cursor.text());
        }
      }
    }
  }

  void read_cell(std::size_t place) {
    BiffCursor cursor(stream_, place);
    const std::uint16_t kind = cursor.next();
    cursor.skip(2);
    std::size_t column = cursor.take<std::uint16_t>();
    if (kind == biff::ShortNumbers || kind == biff::ShortNumber) {
      while (cursor.body().size() >= 6) {
        const auto style = cursor.take<std::uint16_t>();
        styles_.set_number(row_.cell(column++), short_number(cursor.take<std::uint32_t>()), style);
      }
      return;
    }
    SheetCell& cell = row_.cell(column);
    const auto style = cursor.take<std::uint16_t>();
    if (kind == biff::Number || (kind == biff::Formula && number_at<std::uint16_t>(cursor.body(), 6) != 0xFFFF)) {
      styles_.set_number(cell, cursor.take<double>(), style);
    } else if (kind == biff::Formula) {
      read_result(cursor, cell);
    } else if (kind == biff::BooleanOrError) {
      const auto value = cursor.take<std::uint8_t>();
      set_boolean_or_error(cell, value, cursor.take<std::uint8_t>() != 0);
    } else if (kind == biff::SharedLabel) {
      const auto index = cursor.take<std::uint32_t>();
      if (index >= shared_.size()) fail("cell {}{} is damaged", column_letters(column), row_.number);
      cell.set_text(SheetCell::Kind::Text, shared_[index]);
    } else {
      cell.set_text(SheetCell::Kind::Text, cursor.text());
    }
  }

  static void read_result(BiffCursor& cursor, SheetCell& cell) {
    enum : std::uint8_t { InNextRecord, IsBoolean, IsError, IsEmptyText };
    const auto type = number_at<std::uint8_t>(cursor.body(), 0);
    if (type == IsEmptyText) return cell.set_text(SheetCell::Kind::Text, "");
    if (type != InNextRecord)
      return set_boolean_or_error(cell, number_at<std::uint8_t>(cursor.body(), 2), type == IsError);
    for (std::uint16_t kind = cursor.next(); kind != biff::FormulaText; kind = cursor.next()) {
      if (is_cell(kind) || kind == biff::End)
        return cell.set_text(SheetCell::Kind::Error, "a formula with no saved result");
    }
    cell.set_text(SheetCell::Kind::Text, cursor.text());
  }

  std::string name_;
  std::string stream_;
  NumberStyles styles_;
  std::vector<std::string> shared_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::pair<std::uint16_t, std::uint32_t>> places_;  // rows, and where their cells are
  std::size_t next_ = 0;
  SheetRow row_;
};

}  // namespace

std::unique_ptr<Workbook> open_xls(std::string_view file, const std::string& name) {
  return std::make_unique<XlsWorkbook>(file, name);
}

}  // namespace etl::flow
