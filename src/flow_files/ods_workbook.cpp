#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow_files/workbook.hpp"
#include "flow_files/xml_stream.hpp"
#include "flow_files/zip_archive.hpp"
#include "formats/limits.hpp"
#include "rows/text_rows.hpp"

namespace etl::flow {
namespace {

std::int64_t repeats(XmlAttributes attributes, std::string_view name) {
  return std::clamp<std::int64_t>(parse_integer(attribute(attributes, name)).value_or(1), 1, kMaxSheetRows);
}

// All sheets are in one part, which is parsed once for their names and again for each that is read.
class OdsWorkbook final : public Workbook, XmlStream {
 public:
  OdsWorkbook(ZipArchive archive, std::string name) : archive_(std::move(archive)), name_(std::move(name)) {
    open_sheet(SIZE_MAX);
    run();
  }

  void open_sheet(std::size_t index) override {
    start(archive_.open("content.xml"), name_);
    wanted_ = index;
    seen_ = cell_depth_ = 0;
    copies_ = row_.number = 0;
    inside_ = passed_ = false;
  }

  const SheetRow* next() override {
    if (copies_ == 0 && (passed_ || !run() || passed_)) return nullptr;
    --copies_;
    if (++row_.number > kMaxSheetRows) fail("{} has more than the limit of {} rows", name_, kMaxSheetRows);
    return &row_;
  }

 private:
  static constexpr std::size_t kSheetDepth = 4;

  void on_open(std::string_view name, XmlAttributes attributes) override {
    name = local_name(name);
    if (name == "table" && depth() == kSheetDepth) {
      if (seen_ == sheets_.size()) sheets_.emplace_back(attribute(attributes, "name"));
      inside_ = seen_++ == wanted_;
    } else if (cell_depth_ > 0) {
      open_in_cell(name, attributes);
    } else if (inside_ && name == "table-row") {
      row_.clear();
      column_ = row_bytes_ = 0;
      row_is_used_ = false;
      row_repeats_ = repeats(attributes, "number-rows-repeated");
    } else if (inside_ && (name == "table-cell" || name == "covered-table-cell")) {
      open_cell(attributes);
    }
  }

  void open_cell(XmlAttributes attributes) {
    cell_depth_ = depth();
    cell_repeats_ = repeats(attributes, "number-columns-repeated");
    paragraphs_ = 0;
    cell_ = {};
    std::string_view type;
    for (XmlAttributes at = attributes; *at != nullptr; at += 2) {
      if (local_name(*at) == "value-type" && type != "error") type = at[1];
    }
    if (type == "date") {
      set_iso_moment(cell_, attribute(attributes, "date-value"));
    } else if (type == "time") {
      set_iso_moment(cell_, clock_text(attribute(attributes, "time-value")));
    } else if (type == "boolean") {
      cell_ = {.kind = SheetCell::Kind::Boolean,
               .number = attribute(attributes, "boolean-value") == "true" ? 1.0 : 0.0};
    } else if (type == "float" || type == "percentage" || type == "currency") {
      const std::string_view digits = attribute(attributes, "value");
      cell_.kind = SheetCell::Kind::Number;
      if (std::from_chars(digits.begin(), digits.end(), cell_.number).ec != std::errc()) fail("{} is damaged", name_);
    } else if (type == "error") {
      cell_.kind = SheetCell::Kind::Error;
    }
    takes_text_ = cell_.kind == SheetCell::Kind::Empty || cell_.kind == SheetCell::Kind::Error;
  }

  // PT13H05M00S becomes 13:05:00.
  static std::string clock_text(std::string_view duration) {
    std::string text;
    for (const char c : duration) {
      if (c != 'P' && c != 'T' && c != 'S') text += c == 'H' || c == 'M' ? ':' : c;
    }
    return text;
  }

  // Only the cell's own paragraphs count; those of a comment or a drawing lie deeper.
  void open_in_cell(std::string_view name, XmlAttributes attributes) {
    if (depth() == cell_depth_ + 1) {
      in_paragraph_ = takes_text_ && name == "p";
      if (in_paragraph_ && paragraphs_++ > 0) on_text("\n");
    }
    if (name == "s") on_text(std::string(repeats(attributes, "c"), ' '));
    if (name == "tab" || name == "line-break") on_text(name == "tab" ? "\t" : "\n");
  }

  void on_text(std::string_view text) override {
    if (in_paragraph_) append_limited(cell_.text, text);
  }

  void on_close(std::string_view name) override {
    if (depth() == cell_depth_ + 1) in_paragraph_ = false;
    if (depth() == cell_depth_) {
      close_cell();
    } else if (inside_ && cell_depth_ == 0 && local_name(name) == "table-row") {
      (row_is_used_ ? copies_ : row_.number) += row_repeats_;
      if (row_is_used_) pause();
    } else if (inside_ && depth() == kSheetDepth) {
      passed_ = true;
      pause();
    }
  }

  void close_cell() {
    cell_depth_ = 0;
    if (cell_.kind == SheetCell::Kind::Empty && paragraphs_ > 0) cell_.kind = SheetCell::Kind::Text;
    row_bytes_ += cell_.text.size() * cell_repeats_;
    if (row_bytes_ > data::kLongestRecord) {
      fail("{}: a row is larger than the limit of {} MiB", name_, data::kLongestRecord >> 20);
    }
    for (std::size_t i = 0; cell_.kind != SheetCell::Kind::Empty && i < cell_repeats_; ++i) {
      row_.cell(column_ + i) = cell_;
      row_is_used_ = true;
    }
    column_ += cell_repeats_;
  }

  ZipArchive archive_;
  std::string name_;
  std::size_t wanted_ = 0;
  std::size_t seen_ = 0;
  bool inside_ = false;
  bool passed_ = false;
  SheetRow row_;
  std::size_t row_bytes_ = 0;
  bool row_is_used_ = false;
  std::int64_t row_repeats_ = 1;
  std::int64_t copies_ = 0;
  SheetCell cell_;
  std::size_t column_ = 0;
  std::size_t cell_depth_ = 0;
  std::size_t cell_repeats_ = 1;
  int paragraphs_ = 0;
  bool takes_text_ = false;
  bool in_paragraph_ = false;
};

}  // namespace

std::unique_ptr<Workbook> open_ods(const ZipArchive& archive, const std::string& name) {
  return std::make_unique<OdsWorkbook>(archive, name);
}

}  // namespace etl::flow
