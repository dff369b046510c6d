#include "flow_files/sheet_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "expression/conversion.hpp"
#include "flow_files/json_reader.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

bool is_blank_cell(const SheetCell& cell) {
  return cell.kind == SheetCell::Kind::Empty || (cell.kind == SheetCell::Kind::Text && trim(cell.text).empty());
}

std::string spell_moment(const SheetCell& cell, Kind wanted, const data::Notation& notation) {
  const std::int64_t time = (cell.micros % data::kMicrosPerDay + data::kMicrosPerDay) % data::kMicrosPerDay;
  Kind kind = cell.is_time_alone() ? Kind::Time : time == 0 ? Kind::Date : Kind::Timestamp;
  if (wanted == Kind::Timestamp && kind == Kind::Date) kind = wanted;
  const std::int64_t value = kind == Kind::Time   ? time
                             : kind == Kind::Date ? cell.micros / data::kMicrosPerDay
                                                  : cell.micros;
  if (kind == wanted && !notation.pattern(kind).empty()) {
    if (auto text = data::format_moment(kind, value, notation.pattern(kind))) return std::move(*text);
  }
  data::ValueBuffer buffer;
  return {buffer.data(), data::write_iso(kind, value, buffer.data())};
}

std::string spell_sheet_cell(const SheetCell& cell, const Type& type, const data::Notation& notation) {
  if (cell.kind == SheetCell::Kind::Text) return cell.text;
  if (cell.kind == SheetCell::Kind::Boolean) return cell.number != 0 ? "true" : "false";
  if (cell.kind == SheetCell::Kind::Moment && !type.is_number()) return spell_moment(cell, type.kind, notation);
  data::ValueBuffer buffer;
  std::string text = type.kind == Kind::Float ? std::string(data::format_double(cell.number, buffer))
                                              : shown_sheet_number(cell.number);
  if (type.is_number()) std::ranges::replace(text, '.', notation.decimal_mark);
  return text;
}

class SheetReader final : public DocumentReader {
 public:
  explicit SheetReader(SheetSelection selection) : selection_(std::move(selection)) {}

  void open(const Document& document) override {
    name_ = document.name();
    book_ = open_workbook(document);
    const auto& sheets = book_->sheets();
    const bool named = !selection_.sheet.empty() && selection_.sheet != "*";
    next_sheet_ = named ? std::ranges::find(sheets, to_lower(selection_.sheet), to_lower) - sheets.begin() : 0;
    if (next_sheet_ == sheets.size()) {
      fail("{} has no sheet {}; it has {}", name_, data::shown(selection_.sheet), data::shown(join(sheets, ", ")));
    }
    end_sheet_ = selection_.sheet == "*" ? sheets.size() : next_sheet_ + 1;
    reading_ = false;
  }

  bool read(Records& records) override {
    while (!records.full()) {
      if (const SheetRow* row = reading_ ? next_row() : nullptr) {
        add(*row, records);
      } else if (next_sheet_ == end_sheet_) {
        return false;
      } else {
        match_columns(begin_sheet());
      }
    }
    return true;
  }

  std::string describe(std::int64_t place) const override {
    return fmt::format("sheet {} row {}", data::shown(book_->sheets().at(place >> 32)), place & UINT32_MAX);
  }

  // Returns its header.
  std::vector<std::string> begin_sheet() {
    book_->open_sheet(next_sheet_++);
    const SheetRow* row = selection_.header ? next_row() : nullptr;
    reading_ = row != nullptr || !selection_.header;
    std::vector<std::string> names;
    if (row == nullptr) return names;
    header_row_ = row->number;
    for (const SheetCell& cell : row->cells) {
      names.push_back(is_blank_cell(cell) ? "" : data::one_line(spell_sheet_cell(cell, kText, {})));
    }
    return names;
  }

 private:
  const SheetRow* next_row() {
    const SheetRow* row = book_->next();
    while (row != nullptr && (row->number <= selection_.skip_rows || std::ranges::all_of(row->cells, is_blank_cell))) {
      row = book_->next();
    }
    return row;
  }

  std::int64_t place_of(std::int64_t row) const { return static_cast<std::int64_t>(next_sheet_ - 1) << 32 | row; }

  void match_columns(const std::vector<std::string>& header) {
    columns_.clear();
    for (const Field& field : selection_.fields) {
      const std::string name = to_lower(field.name);
      const auto count = std::ranges::count(header, name, to_lower);
      if (!header.empty() && count != 1) {
        std::vector<std::string> named = header;
        std::erase(named, "");
        const std::string hint = suggestion(field.name, named) + R"(; "skip_rows" passes over a title)" +
                                 (book_->sheets().size() > 1 ? R"(, and "sheet" chooses another sheet)" : "");
        fail("{} {}: the header has {} column \"{}\"{}", name_, describe(place_of(header_row_)),
             count == 0 ? "no" : "more than one", field.name, count == 0 ? hint : "");
      }
      columns_.push_back(header.empty() ? columns_.size() : std::ranges::find(header, name, to_lower) - header.begin());
    }
  }

  void add(const SheetRow& row, Records& records) const {
    records.add_row(place_of(row.number));
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i] >= row.cells.size()) continue;
      const SheetCell& cell = row.cells[columns_[i]];
      const Field& field = selection_.fields[i];
      if (cell.kind == SheetCell::Kind::Text) {
        if (field.type.kind == Kind::Text || !is_blank_cell(cell)) records.set(i, cell.text);
      } else if (cell.kind == SheetCell::Kind::Error) {
        records.spoil(
            field.name, "value",
            fmt::format("cell {}{} holds {}", column_letters(columns_[i]), row.number, escape_bytes(cell.text)));
      } else if (cell.kind != SheetCell::Kind::Empty) {
        records.set(i, spell_sheet_cell(cell, field.type, selection_.notation));
      }
    }
  }

  SheetSelection selection_;
  std::string name_;
  std::unique_ptr<Workbook> book_;
  std::size_t next_sheet_ = 0;
  std::size_t end_sheet_ = 0;
  bool reading_ = false;
  std::int64_t header_row_ = 0;
  std::vector<std::size_t> columns_;
};

}  // namespace

std::string shown_sheet_number(double number) {
  std::array<char, 400> digits;
  const auto plain = [&] {
    return std::to_chars(digits.begin(), digits.end(), number + 0.0, std::chars_format::fixed).ptr;
  };
  char* end = plain();
  if (end - digits.data() > 15 && (number != std::trunc(number) || std::abs(number) > 9e15)) {
    end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::scientific, 14).ptr;
    if (std::abs(number) > 9e15) return without_exponent({digits.data(), end});
    std::from_chars(digits.data(), end, number);
    end = plain();
  }
  return {digits.data(), end};
}

std::unique_ptr<DocumentReader> make_sheet_reader(SheetSelection selection) {
  return std::make_unique<SheetReader>(std::move(selection));
}

std::vector<std::string> read_sheet_header(const Document& document, const SheetSelection& selection) {
  SheetReader reader(selection);
  reader.open(document);
  return reader.begin_sheet();
}

}  // namespace etl::flow
