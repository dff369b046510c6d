#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "expression/unicode.hpp"
#include "formats/limits.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_files/output_files.hpp"

namespace etl::kettle {
namespace {

TextOutputs::Packing read_packing(const Element& xml) {
  if (xml.flag("file/zipped")) return TextOutputs::Packing::Zip;
  return static_cast<TextOutputs::Packing>(xml.choice("compression", {"None", "Zip", "GZip"}));
}

// The texts of one column, back to back.
struct SpeltColumn {
  const char* bytes = nullptr;
  const std::int32_t* offsets = nullptr;
  // What those point into, unless that is the column itself.
  std::string text;
  std::vector<std::int32_t> ends;
};

void spell_integers(const Column& values, SpeltColumn& spelt) {
  constexpr std::size_t kLongest = 20;
  const std::size_t rows = spelt.ends.size() - 1;
  spelt.text.resize(rows * kLongest + Column::kSlack);
  char* const begin = spelt.text.data();
  char* at = begin;
  const std::int64_t* const numbers = values.numbers();
  std::int32_t* const ends = spelt.ends.data() + 1;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!values.is_null(row)) at = std::to_chars(at, at + kLongest, numbers[row]).ptr;
    ends[row] = static_cast<std::int32_t>(at - begin);
  }
  spelt.text.resize(at - begin);
}

class TextFileOutput final : public flow::Operator {
 public:
  explicit TextFileOutput(Step& step)
      : step_(step),
        separator_(step.text("separator")),
        enclosure_(step.text("enclosure")),
        forced_(step.xml.flag("enclosure_forced")),
        encloses_as_needed_(!step.xml.flag("enclosure_fix_disabled", true)),
        dumps_(step.xml.flag("file/fast_dump")),
        forces_values_(forced_ && !step.xml.flag("file/pad")),
        named_by_field_(step.xml.flag("fileNameInField")),
        files_(step, read_packing(step.xml), step.xml.flag("file/add_to_result_filenames", true)) {
    const std::string format = to_upper(step.xml.word("format"));
    newline_ = format == "DOS" ? "\r\n" : format == "CR" ? "\r" : format == "NONE" ? "" : "\n";
    for (const Element& field : step.xml.list("fields/field")) {
      Style style = read_style(field, read_type(field));
      style.mask = field.text("format");
      listed_.push_back({field.text("name"), std::move(style), step.expand(field.text("nullif"))});
    }
  }

  Schema bind(flow::Binding& binding) override {
    Schema written;
    for (std::size_t i = 0; i < (listed_.empty() ? binding.input.size() : listed_.size()); ++i) {
      const std::size_t position = listed_.empty() ? i : flow::field_position(binding.input, listed_[i].name);
      Field field = listed_.empty() ? binding.input[i] : restyled(binding.input[position], listed_[i].style);
      if (!listed_.empty()) field.name = listed_[i].name;
      const ValueType type = value_type(field);
      columns_.push_back({position, type, Printer(dumps_ ? dumped(field) : field),
                          type == ValueType::String && !dumps_ ? style_of(field).length : -1, style_of(field).trim,
                          listed_.empty() ? "" : listed_[i].null_text});
      if (std::cmp_greater(columns_.back().length, data::kLongestRecord))
        fail("{} would be padded to more than the limit of {} MiB", field.name, data::kLongestRecord >> 20);
      const bool encloses = (forced_ && type == ValueType::String) || needs_enclosure(field.name);
      header_ += (i > 0 ? separator_ : "") + (encloses ? enclosure_ + field.name + enclosure_ : field.name);
      written.push_back(std::move(field));
    }
    header_ += newline_;
    if (named_by_field_) {
      name_position_ = flow::field_position(binding.input, step_.xml.text("fileNameField"));
      name_printer_.emplace(binding.input[name_position_]);
    }
    binding.writes({.name = files_.name().stem()}, step_.xml.flag("file/append") ? "append" : "replace", written);
    return binding.input;
  }

  void prune(const std::vector<flow::Needs>& outputs, flow::Needs& input,
             std::vector<flow::Needs>& /*sides*/) override {
    input = outputs[0];
    for (const OutputColumn& column : columns_) input[column.position] = true;
    if (named_by_field_) input[name_position_] = true;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    if (!files_.any()) lay_out(true);
    named_by_field_ ? write_by_name(chunk) : files_.write(chunk, files_.name().stem());
    port.count("written", static_cast<std::int64_t>(chunk.rows));
    port.emit(chunk);
  }

  // With no rows, Kettle leaves the file without its header.
  void finish(flow::Port& /*port*/) override {
    std::string last_line = step_.text("endedLine");
    if (trim(last_line).empty()) last_line.clear();
    if (!files_.any() && !named_by_field_ &&
        (!last_line.empty() || !step_.xml.flag("file/do_not_open_new_file_init"))) {
      lay_out(false);
      files_.write_text("");
    }
    files_.finish(last_line);
  }

 private:
  struct Listed {
    std::string name;
    Style style;
    std::string null_text;
  };
  struct OutputColumn {
    std::size_t position;
    ValueType type;
    Printer printer;
    int length;  // that text is cut or padded to
    Trim trim;
    std::string null_text;
  };

  // As Java prints a value by itself.
  static Field dumped(Field field) {
    const ValueType type = value_type(field);
    Style style{.length = type == ValueType::Boolean ? 5 : -1};
    if (type == ValueType::Integer) style.mask = "0";
    if (is_moment(type))
      style.mask = type == ValueType::Date ? "EEE MMM dd HH:mm:ss zzz yyyy" : "yyyy-MM-dd HH:mm:ss.SSS";
    field.style = make_field(field.name, type, style).style;
    return field;
  }

  void lay_out(bool has_rows) {
    const bool header = has_rows && step_.xml.flag("header");
    const bool footer = has_rows && step_.xml.flag("footer");
    const std::int64_t lines = named_by_field_ ? 0 : files_.name().split_every();
    files_.set_layout({[this](const Chunk& chunk, std::string& text) { spell(chunk, text); }, header ? header_ : "",
                       footer ? header_ : "",
                       lines == 0 ? 0 : std::max<std::int64_t>(lines - (header ? 1 : 0) - (footer ? 1 : 0), 1)});
  }

  void write_by_name(const Chunk& chunk) {
    std::map<std::string, flow::RowList> by_name;
    for (std::uint32_t row = 0; row < chunk.rows; ++row) {
      by_name[name_printer_->text(chunk.cell(row, name_position_))].push_back(row);
    }
    for (const auto& [name, rows] : by_name) files_.write(flow::take(chunk, rows), step_.expand(name));
  }

  bool needs_enclosure(std::string_view text) const {
    if (!encloses_as_needed_ || enclosure_.empty()) return false;
    const char quote = enclosure_[0];
    const char mark = separator_.empty() ? quote : separator_[0];
    if (std::ranges::none_of(text, [&](char c) { return c == quote || c == mark; })) return false;
    return text.find(enclosure_) != text.npos || (!separator_.empty() && text.find(separator_) != text.npos);
  }

  void append_text(std::string_view text, std::string& out) const {
    if (text.empty() || enclosure_.empty() || (!forces_values_ && !needs_enclosure(text))) return void(out += text);
    out += enclosure_;
    for (std::size_t at = 0; (at = text.find(enclosure_)) != text.npos; text.remove_prefix(at + enclosure_.size())) {
      out.append(text.substr(0, at)).append(enclosure_).append(enclosure_);
    }
    out.append(text).append(enclosure_);
  }

  void append_string(const OutputColumn& column, const Cell& cell, std::string& out) const {
    if (cell.bytes.empty() && (cell.null || !column.null_text.empty())) return append_text(column.null_text, out);
    std::string_view text = dumps_ || column.trim == Trim::None ? cell.bytes : trimmed(cell.bytes, column.trim);
    if (column.length < 0) return append_text(text, out);
    text = flow::characters(text, 0, column.length);
    append_text(std::string(text).append(column.length - data::count_characters(text), ' '), out);
  }

  void append_value(const OutputColumn& column, const Column& values, std::size_t row, std::string& out) const {
    const Cell cell = values.cell(row);
    if (column.type == ValueType::String && values.holds_bytes()) {
      append_string(column, cell, out);
    } else if (cell.null) {
      out += column.null_text;
    } else if (column.type == ValueType::Binary || (dumps_ && values.holds_bytes())) {
      out += cell.bytes;
    } else if (dumps_ && column.type == ValueType::Number) {
      out += java_text(cell.real());
    } else {
      column.printer.append(cell, out);
    }
  }

  // Most columns of text are written just as they are.
  bool stays_as_it_is(const OutputColumn& column, const Column& values) const {
    if (column.type != ValueType::String || !values.holds_bytes()) return false;
    if (column.length >= 0 || column.trim != Trim::None || !column.null_text.empty()) return false;
    const std::string_view all(values.data(), values.offsets()[values.size()]);
    return enclosure_.empty() || (!forces_values_ && !needs_enclosure(all));
  }

  void spell_values(const OutputColumn& column, const Column& values, SpeltColumn& spelt) const {
    const bool numbers = !values.holds_bytes();
    for (std::size_t row = 0; row + 1 < spelt.ends.size(); ++row) {
      // As with the business date, which is the same in every row.
      if (numbers && row > 0 && values.number(row) == values.number(row - 1) &&
          values.is_null(row) == values.is_null(row - 1)) {
        spelt.text.append(spelt.text, spelt.ends[row - 1]);
      } else {
        append_value(column, values, row, spelt.text);
      }
      spelt.ends[row + 1] = static_cast<std::int32_t>(spelt.text.size());
    }
  }

  // A column at a time, which keeps its branches predictable, and then row by row from those texts.
  void spell(const Chunk& chunk, std::string& out) const {
    std::vector<SpeltColumn> spelt(columns_.size());
    std::size_t bytes = chunk.rows * (columns_.size() * separator_.size() + newline_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Column& values = *chunk.columns[columns_[i].position];
      SpeltColumn& each = spelt[i];
      each.bytes = values.data();
      each.offsets = values.offsets();
      if (!stays_as_it_is(columns_[i], values)) {
        each.ends.resize(chunk.rows + 1);
        const bool plain = columns_[i].printer.gives_plain_integers() && columns_[i].null_text.empty();
        plain ? spell_integers(values, each) : spell_values(columns_[i], values, each);
        if (each.text.size() > INT32_MAX) fail("the text of one column passes the limit of 2 GiB for a batch");
        each.bytes = each.text.append(Column::kSlack, ' ').data();
        each.offsets = each.ends.data();
      }
      bytes += each.offsets[chunk.rows];
    }
    interleave(spelt, chunk.rows, bytes, out);
  }

  void interleave(const std::vector<SpeltColumn>& spelt, std::size_t rows, std::size_t bytes, std::string& out) const {
    const std::size_t before = out.size();
    out.resize(before + bytes + Column::kSlack);
    char* at = out.data() + before;
    const auto put = [&](std::string_view text) { data::copy_bytes(std::exchange(at, at + text.size()), text); };
    // Held here, since a write of bytes might change any member for all the compiler knows.
    const std::span columns(spelt);
    const std::string_view separator = separator_;
    const char mark = separator_[0];
    for (std::size_t row = 0; row < rows; ++row) {
      for (const SpeltColumn& each : columns) {
        if (&each != columns.data()) separator.size() == 1 ? void(*at++ = mark) : put(separator);
        const std::size_t size = each.offsets[row + 1] - each.offsets[row];
        flow::copy_with_slack(std::exchange(at, at + size), each.bytes + each.offsets[row], size);
      }
      put(newline_);
    }
    out.resize(at - out.data());
  }

  Step& step_;
  std::string separator_;
  std::string enclosure_;
  std::string newline_;
  bool forced_;
  bool encloses_as_needed_;
  bool dumps_;
  bool forces_values_;
  bool named_by_field_;
  std::vector<Listed> listed_;
  std::vector<OutputColumn> columns_;
  std::string header_;
  std::size_t name_position_ = 0;
  std::optional<Printer> name_printer_;
  TextOutputs files_;  // last, as its workers use the rest
};

constexpr std::string_view kTextOutputLimits = "Output to a command or a servlet; Snappy; appending to a zip archive";

const StepKinds kTextOutputs{{"TextFileOutput", translate_as<TextFileOutput>, Input::Needed, kTextOutputLimits},
                             {"TextFileOutputLegacy", translate_as<TextFileOutput>, Input::Needed, kTextOutputLimits}};

}  // namespace
}  // namespace etl::kettle
