#include <algorithm>

#include "base/text.hpp"
#include "flow_files/workbook.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

using flow::SheetCell;

// Makes any cell a value of one field, by the field's mask.
class CellConverter {
 public:
  CellConverter(const Field& field, bool strict)
      : field_(field),
        type_(value_type(field)),
        trim_(style_of(field).trim),
        strict_(strict),
        from_text_(as_text(field), type_),
        from_number_(source(field, ValueType::Number), is_moment(type_) ? ValueType::String : type_),
        from_date_(source(field, ValueType::Date), type_),
        from_boolean_(make_field("", ValueType::Boolean), type_) {}

  const std::string& name() const { return field_.name; }

  // In standard text; NULL has no address.
  std::string_view text(const SheetCell& cell) {
    const Cell value = convert(cell);
    return value.null ? std::string_view() : flow::cell_text(value, field_.type, standard_);
  }

 private:
  // A mask is kept only for the kind of value that it can be meant for.
  static Field source(const Field& field, ValueType type) {
    Style style = style_of(field);
    const bool for_dates =
        style.mask.find_first_of("yMdHms") != std::string::npos && style.mask.find_first_of("#0") == std::string::npos;
    if (value_type(field) != ValueType::String || for_dates != is_moment(type)) style.mask.clear();
    if (type == ValueType::Number && is_moment(value_type(field))) style.mask = "#";
    style.length = style.precision = -1;
    return make_field(field.name, type, style);
  }

  void check(bool fits, std::string_view kind) const {
    if (strict_ && !fits && type_ != ValueType::String) {
      throw flow::RowError(fmt::format("the cell holds {}, not a {}", kind, name_of(type_)), "format");
    }
  }

  Cell convert(const SheetCell& cell) {
    switch (cell.kind) {
      case SheetCell::Kind::Text: {
        check(type_ == ValueType::BigNumber, "text");
        const std::string_view text = trimmed(cell.text, trim_);
        return text.empty() ? Cell{} : from_text_.convert(Cell::of_bytes(text), scratch_);
      }
      case SheetCell::Kind::Number: {
        check(is_numeric(type_), "a number");
        const Cell value = from_number_.convert(Cell::of_real(cell.number), scratch_);
        // A number such as 20240131 is read by the date's mask.
        return is_moment(type_) ? from_text_.convert(value, standard_) : value;
      }
      case SheetCell::Kind::Moment:
        check(is_moment(type_), "a date");
        return from_date_.convert(Cell::of_number(cell.micros), scratch_);
      case SheetCell::Kind::Boolean:
        check(type_ == ValueType::Boolean, "true or false");
        return from_boolean_.convert(Cell::of_number(cell.number != 0 ? 1 : 0), scratch_);
      default:
        return {};
    }
  }

  Field field_;
  ValueType type_;
  Trim trim_;
  bool strict_;
  Converter from_text_;
  Converter from_number_;
  Converter from_date_;
  Converter from_boolean_;
  std::string scratch_;
  std::string standard_;
};

class ExcelReader final : public flow::DocumentReader {
 public:
  ExcelReader(const Step& step, std::vector<CellConverter> fields)
      : step_(step),
        fields_(std::move(fields)),
        header_(step.xml.flag("header") ? 1 : 0),
        keeps_empty_(!step.xml.flag("noempty", true)),
        stops_on_empty_(step.xml.flag("stoponempty", true)),
        nulls_errors_(step.xml.flag("error_ignored") && !step.xml.flag("error_line_skipped")),
        names_sheet_(step.xml.has("sheetfield")),
        numbers_rows_(step.xml.has("sheetrownumfield")) {
    for (const Element& sheet : step.xml.list("sheets/sheet")) {
      listed_.push_back({step.expand(sheet.text("name")), std::max(sheet.small_integer("startrow"), 0),
                         std::max(sheet.small_integer("startcol"), 0)});
    }
    if (listed_.empty()) listed_.emplace_back();
  }

  void open(const flow::Document& document) override {
    book_ = flow::open_workbook(document);
    sheets_ = listed_;
    if (listed_.size() == 1 && listed_[0].name.empty()) {
      sheets_.clear();
      for (const std::string& name : book_->sheets()) sheets_.push_back({name, listed_[0].row, listed_[0].column});
    }
    opened_ = 0;
    ahead_ = nullptr;
  }

  bool read(flow::Records& records) override {
    while (!records.full()) {
      if (ahead_ != nullptr) {
        take_row(records);
      } else if (opened_ < sheets_.size()) {
        open_sheet(sheets_[opened_++]);
      } else {
        return false;
      }
    }
    return true;
  }

  std::string describe(std::int64_t place) const override {
    return fmt::format("sheet {} row {}", data::shown(sheets_.at(place >> 32).name), place & UINT32_MAX);
  }

 private:
  struct Sheet {
    std::string name;
    int row = 0;
    int column = 0;
  };

  void open_sheet(const Sheet& sheet) {
    const auto& names = book_->sheets();
    const auto found = std::ranges::find(names, to_lower(sheet.name), to_lower);
    if (found == names.end()) return step_.log(Level::Minimal, "the workbook has no sheet " + data::shown(sheet.name));
    book_->open_sheet(found - names.begin());
    number_ = std::int64_t{sheet.row} + header_ + 1;
    do ahead_ = book_->next();
    while (ahead_ != nullptr && ahead_->number < number_);
  }

  void take_row(flow::Records& records) {
    const bool stored = ahead_->number <= number_;
    const bool empty = !stored || std::ranges::all_of(ahead_->cells, [](const SheetCell& cell) {
      return cell.kind == SheetCell::Kind::Empty || (cell.kind == SheetCell::Kind::Text && cell.text.empty());
    });
    if (!empty || keeps_empty_) add(records, empty ? std::span<const SheetCell>() : ahead_->cells);
    number_ = stored || keeps_empty_ ? number_ + 1 : ahead_->number;
    if (empty && stops_on_empty_) {
      ahead_ = nullptr;
    } else if (stored) {
      ahead_ = book_->next();
    }
  }

  void add(flow::Records& records, std::span<const SheetCell> cells) {
    const Sheet& sheet = sheets_[opened_ - 1];
    records.add_row(static_cast<std::int64_t>(opened_ - 1) << 32 | number_);
    for (std::size_t i = 0; i < fields_.size() && sheet.column + i < cells.size(); ++i) {
      try {
        if (const auto text = fields_[i].text(cells[sheet.column + i]); !text.empty()) records.set(i, text);
      } catch (const flow::RowError& error) {
        nulls_errors_ ? step_.log(Level::Basic, fmt::format("row {}, {}: {}", number_, fields_[i].name(), error.what()))
                      : records.spoil(fields_[i].name(), error.code, error.what());
      }
    }
    if (names_sheet_) records.set(fields_.size(), sheet.name);
    if (numbers_rows_) records.set(fields_.size() + (names_sheet_ ? 1 : 0), std::to_string(number_));
  }

  const Step& step_;
  std::vector<CellConverter> fields_;
  int header_;
  bool keeps_empty_;
  bool stops_on_empty_;
  bool nulls_errors_;
  bool names_sheet_;
  bool numbers_rows_;
  std::vector<Sheet> listed_;
  std::vector<Sheet> sheets_;
  std::unique_ptr<flow::Workbook> book_;
  std::size_t opened_ = 0;
  std::int64_t number_ = 0;  // of the row that is due
  const flow::SheetRow* ahead_ = nullptr;
};

class ExcelInput final : public DocumentInput {
 public:
  explicit ExcelInput(Step& step) : DocumentInput(step) {
    const Element& xml = step.xml;
    choose_source("accept_filenames", "accept_field");
    passes_input_ = false;
    adds_to_result_ = xml.flag("add_to_result_filenames", true);
    tolerates_missing_ = xml.flag("error_ignored");
    drops_faulty_rows_ = tolerates_missing_ && xml.flag("error_line_skipped");
    needs_a_file_ = !tolerates_missing_;
    if (tolerates_missing_) refuse_error_folders(xml);
    std::vector<CellConverter> converters;
    for (const Element& each : xml.list("fields/field")) {
      const Field field = read_field(each);
      add_standard(field, each.flag("repeat"));
      converters.emplace_back(field, xml.flag("strict_types"));
    }
    add_fact(xml.text("filefield"), FileFact::Name);
    if (xml.has("sheetfield")) add_standard(make_field(xml.text("sheetfield"), ValueType::String));
    if (xml.has("sheetrownumfield")) add_standard(make_field(xml.text("sheetrownumfield"), ValueType::Integer));
    add_row_number(xml.text("rownumfield"));
    add_further_facts();
    set_reader(std::make_unique<ExcelReader>(step, std::move(converters)));
  }
};

const StepKinds kExcelInputs{
    {"ExcelInput", translate_as<ExcelInput>, Input::Optional, "Folders for error and line-number files"}};

}  // namespace
}  // namespace etl::kettle
