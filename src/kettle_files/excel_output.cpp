#include <algorithm>

#include "base/text.hpp"
#include "flow_files/sheet_writer.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_files/output_files.hpp"

namespace etl::kettle {
namespace {

using flow::SheetCell;

// Excel's codes are nearly Java's.
std::string excel_date_format(std::string_view mask) {
  std::string format;
  for (std::size_t at = 0; at < mask.size(); ++at) {
    const char c = mask[at];
    if (c == '\'') {
      const std::size_t end = std::min(mask.find('\'', at + 1), mask.size());
      format.append(1, '"').append(mask.substr(at + 1, end - at - 1)).append(1, '"');
      at = end;
    } else {
      format += c == 'S' ? "0" : c == 'E' ? "d" : c == 'a' ? "AM/PM" : to_lower(mask.substr(at, 1));
    }
  }
  return format;
}

// Both of Kettle's steps: the old one writes xls and takes Java's masks, the new one takes Excel's.
class ExcelOutput final : public flow::Operator {
 public:
  explicit ExcelOutput(Step& step) : step_(step), name_(step), old_(same_name(step.xml.word("type"), "ExcelOutput")) {
    const Element& xml = step.xml;
    xml.refuse_flag("template/enabled", "a template");
    xml.refuse_flag("template/sheet_enabled", "a template sheet");
    xml.refuse_flag("file/protect_sheet", "a protected sheet");
    xml.refuse_text("custom/header_image", "a picture in the header");
    if (old_ ? xml.flag("append") : same_name(xml.word("file/if_file_exists"), "reuse")) {
      xml.unsupported("adding to a workbook that exists");
    }
    for (const Element& field : xml.list("fields/field")) {
      field.refuse_flag("formula", "a field that holds formulas");
      field.refuse_text("hyperlinkField", "links in cells");
      field.refuse_text("commentField", "comments on cells");
    }
    const std::string corner = to_upper(step.text("startingCell", "A1"));
    const std::size_t letters = std::min(corner.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), corner.size());
    const auto row = parse_integer(corner.substr(letters));
    if ((letters == 0 || letters > 3 || row < 1) && !names_variable(corner))
      fail("{} is not a cell", data::shown(corner));
    for (const char letter : corner.substr(0, letters)) first_column_ = first_column_ * 26 + (letter - 'A' + 1);
    rows_above_ = row.value_or(1) - 1 + (xml.flag("appendLines") ? xml.integer("appendEmpty") : 0);
  }

  Schema bind(flow::Binding& binding) override {
    const std::vector<Element> listed = step_.xml.list("fields/field");
    for (std::size_t i = 0; i < (listed.empty() ? binding.input.size() : listed.size()); ++i) {
      const Element xml = listed.empty() ? Element() : listed[i];
      positions_.push_back(xml ? flow::field_position(binding.input, xml.text("name")) : i);
      Field& field = fields_.emplace_back(binding.input[positions_.back()]);
      field.name = xml.text("title", field.name);
      const std::string format = xml.text("format");
      formats_.push_back(format.empty()                         ? default_format(field)
                         : old_ && is_moment(value_type(field)) ? excel_date_format(format)
                                                                : format);
    }
    binding.writes({.name = name_.stem()}, "replace", fields_);
    return binding.input;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    for (std::size_t row = 0; row < chunk.rows && !step_.previewing(); ++row) {
      if (writer_ && rows_++ == name_.split_every() && name_.split_every() > 0) close();
      if (!writer_) open_file();
      writer_->begin_row();
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        flow::to_sheet_cell(chunk.cell(row, positions_[i]), fields_[i].type, cell_);
        writer_->put(first_column_ - 1 + i, cell_, styles_[i]);
      }
    }
    port.count("written", static_cast<std::int64_t>(chunk.rows));
    port.emit(chunk);
  }

  void finish(flow::Port& /*port*/) override {
    if (part_ == 0 && !step_.previewing() && !step_.xml.flag("file/do_not_open_newfile_init")) open_file();
    if (writer_) close();
  }

 private:
  std::string default_format(const Field& field) const {
    const ValueType type = value_type(field);
    return is_moment(type) ? "yyyy/mm/dd hh:mm:ss" : old_ && is_numeric(type) ? "###,##0.00" : "";
  }

  void open_file() {
    const fs::path path = name_.path(name_.stem(), part_++);
    flow::Context& context = step_.run.context;
    const fs::path draft = context.session.files.add(path);
    const bool xlsx = !old_ && same_name(step_.text("file/extention"), "xlsx");
    writer_ = xlsx ? flow::make_xlsx_writer(draft, context.scratch_folder()) : flow::make_xls_writer(draft);
    if (step_.xml.flag("add_to_result_filenames", true))
      step_.run.result.add_file({.path = path, .origin = step_.name});
    std::vector<int> widths(first_column_ - 1, 10);
    styles_.clear();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      styles_.push_back(writer_->style(formats_[i]));
      widths.push_back(flow::column_width(fields_[i]));
    }
    writer_->begin_sheet(step_.text("file/sheetname", "Sheet1"), widths);
    for (std::int64_t i = 0; i < rows_above_; ++i) writer_->begin_row();
    if (step_.xml.flag("header") && !step_.xml.flag("appendOmitHeader")) writer_->put_names(fields_, first_column_ - 1);
    rows_ = 1;
  }

  void close() {
    if (step_.xml.flag("footer")) writer_->put_names(fields_, first_column_ - 1);
    std::exchange(writer_, nullptr)->finish();
  }

  Step& step_;
  OutputName name_;
  bool old_;
  std::size_t first_column_ = 0;  // from 1
  std::int64_t rows_above_ = 0;
  Schema fields_;
  std::vector<std::size_t> positions_;
  std::vector<std::string> formats_;
  std::vector<flow::SheetWriter::Style> styles_;
  std::unique_ptr<flow::SheetWriter> writer_;
  SheetCell cell_;
  int part_ = 0;
  std::int64_t rows_ = 0;
};

constexpr std::string_view kExcelOutputLimits =
    "Templates, adding to a workbook, protection, formulas, links, comments, pictures. Fonts and colours are left "
    "plain";

const StepKinds kExcelOutputs{
    {"ExcelOutput", translate_as<ExcelOutput>, Input::Needed, kExcelOutputLimits},
    {"TypeExitExcelWriterStep", translate_as<ExcelOutput>, Input::Needed, kExcelOutputLimits}};

}  // namespace
}  // namespace etl::kettle
