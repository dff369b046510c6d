// Rows as JSON and as XML, in files and in fields.

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "flow/text_files.hpp"
#include "flow_files/escapes.hpp"
#include "flow_files/write_file.hpp"

namespace etl::flow {
namespace {

// Any thread may use these two.
class RowAsJson {
 public:
  explicit RowAsJson(const ObjectReader& /*options*/) {}

  void set_fields(const Schema& fields) {
    fields_ = fields;
    for (const Field& field : fields) {
      append_json_text(keys_.emplace_back(&field == fields.data() ? "" : ","), field.name);
      keys_.back() += ':';
    }
  }

  void append(const Chunk& chunk, std::size_t row, std::string& out, std::string& scratch) const {
    out += '{';
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const Cell cell = chunk.cell(row, i);
      const Type& type = fields_[i].type;
      out += keys_[i];
      if (cell.null || type.kind == Kind::Boolean) {
        out += cell.null ? "null" : cell.number != 0 ? "true" : "false";
      } else if (type.is_number() && (type.kind != Kind::Float || std::isfinite(cell.real()))) {
        out += cell_text(cell, type, scratch);
      } else {
        append_json_text(out, type.kind == Kind::Text ? cell.bytes : cell_text(cell, type, scratch));
      }
    }
    out += '}';
  }

 private:
  Schema fields_;
  std::vector<std::string> keys_;
};

class RowAsXmlElement {
 public:
  explicit RowAsXmlElement(const ObjectReader& options)
      : name_(checked_name(options.text("row", "row"))), attribute_names_(options.texts("attributes")) {}

  static std::string checked_name(std::string name) {
    if (!is_xml_name(name)) fail("{} cannot be a name in XML", data::shown(name));
    return name;
  }

  void set_fields(const Schema& fields) {
    fields_ = fields;
    for (const std::string& name : attribute_names_) {
      const auto position = data::find_field(fields, name);
      if (!position) fail("there is no field \"{}\"{}", name, suggestion(name, data::field_names(fields)));
      if (std::ranges::count(attributes_, *position, &Part::position) > 0) continue;
      attributes_.push_back({*position, " " + checked_name(fields[*position].name) + "=\"", "\""});
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (std::ranges::count(attributes_, i, &Part::position) > 0) continue;
      elements_.push_back({i, "<" + checked_name(fields[i].name) + ">", "</" + fields[i].name + ">"});
    }
  }

  void append(const Chunk& chunk, std::size_t row, std::string& out, std::string& scratch) const {
    const auto add = [&](const Part& part, bool in_attribute) {
      const Cell cell = chunk.cell(row, part.position);
      if (cell.null) return;
      const Type& type = fields_[part.position].type;
      out += part.before;
      if (type.holds_bytes()) {
        append_xml_text(out, cell_text(cell, type, scratch), in_attribute);
      } else {
        out += type.kind != Kind::Boolean ? cell_text(cell, type, scratch) : cell.number != 0 ? "true" : "false";
      }
      // XML Schema has a T between the day and the time.
      if (type.kind == Kind::Timestamp) out[out.rfind(' ')] = 'T';
      out += part.after;
    };
    (out += '<') += name_;
    for (const Part& part : attributes_) add(part, true);
    out += '>';
    for (const Part& part : elements_) add(part, false);
    out.append("</").append(name_) += '>';
  }

 private:
  struct Part {
    std::size_t position;
    std::string before;
    std::string after;
  };

  std::string name_;
  std::vector<std::string> attribute_names_;
  Schema fields_;
  std::vector<Part> attributes_;
  std::vector<Part> elements_;
};

// A line for each row.
template <typename Speller>
class WriteMarkup : public WriteFile {
 protected:
  WriteMarkup(const ObjectReader& options, Context& context, std::string_view key)
      : WriteFile(options, context, key), speller_(options) {}

  void check_fields() override { speller_.set_fields(fields_); }
  void begin() override {
    file_.emplace(add_draft(), data::compression_of(path_), encoding_, [this](const Chunk& chunk, std::string& text) {
      std::string scratch;
      for (std::size_t row = 0; row < chunk.rows; ++row) speller_.append(chunk, row, text += between_, scratch);
    });
    file_->write_text(start_);
  }
  void write(const Chunk& chunk) override {
    if (std::exchange(begun_, true)) return file_->write(chunk);
    std::string first = start_.empty() ? "" : "\n";
    std::string scratch;
    speller_.append(chunk, 0, first, scratch);
    file_->write_text(first);
    file_->write(slice(chunk, 1, chunk.rows - 1));
  }
  void end() override {
    if (begun_ || !start_.empty()) file_->write_text(ending_);
    file_->finish();
  }

  Speller speller_;
  std::string encoding_ = "UTF-8";
  std::string start_;
  std::string between_ = "\n";
  std::string ending_ = "\n";

 private:
  bool begun_ = false;
  std::optional<TextFileWriter> file_;
};

class WriteJson final : public WriteMarkup<RowAsJson> {
 public:
  WriteJson(const ObjectReader& options, Context& context) : WriteMarkup(options, context, "write_json") {
    const std::string name = to_lower(name_);
    if (options.flag("lines", name.find(".jsonl") != name.npos || name.find(".ndjson") != name.npos)) return;
    start_ = "[";
    between_ = ",\n";
    ending_ = "\n]\n";
  }
};

class WriteXml final : public WriteMarkup<RowAsXmlElement> {
 public:
  WriteXml(const ObjectReader& options, Context& context) : WriteMarkup(options, context, "write_xml") {
    const std::string root = RowAsXmlElement::checked_name(options.text("root", "rows"));
    encoding_ = data::read_file_format(options, encoding_).encoding;
    start_ = fmt::format("<?xml version=\"1.0\" encoding=\"{}\"?>\n<{}", encoding_, root);
    if (options.has("namespace")) append_xml_text(start_ += " xmlns=\"", options.text("namespace"), true);
    start_ += options.has("namespace") ? "\">" : ">";
    ending_ = "\n</" + root + ">\n";
  }
};

// Adds a field that holds the row, or some fields of it.
template <typename Speller>
class MarkupField final : public Operator {
 public:
  explicit MarkupField(const ObjectReader& options)
      : name_(options.required_text(options.has("to_json") ? "to_json" : "to_xml")),
        chosen_(options.texts("fields")),
        speller_(options) {}

  Schema bind(Binding& binding) override {
    binding.require_input();
    Schema output = binding.input;
    if (data::find_field(output, name_)) fail("there is a field \"{}\" already", name_);
    Schema used;
    for (const std::string& name : chosen_.empty() ? data::field_names(output) : chosen_) {
      const auto position = data::find_field(output, name);
      if (!position) fail("there is no field \"{}\"{}", name, suggestion(name, data::field_names(output)));
      positions_.push_back(*position);
      used.push_back(output[*position]);
    }
    speller_.set_fields(used);
    output.push_back({.name = name_, .type = kText, .origin = data::derived_from(used, "markup")});
    return output;
  }

  void push(const Chunk& chunk, Port& port) override {
    Chunk used{chunk.rows};
    for (const std::size_t position : positions_) used.columns.push_back(chunk.columns[position]);
    auto column = std::make_shared<Column>(kText, chunk.rows);
    Faults faults;
    std::string text;
    std::string scratch;
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      text.clear();
      try {
        speller_.append(used, row, text, scratch);
      } catch (const Error& error) {
        faults.add(row, RowError(error.what()), name_);
      }
      column->set_bytes(row, text);
    }
    port.emit(beside(chunk, {chunk.rows, {column}}), chunk, faults);
  }

 private:
  std::string name_;
  std::vector<std::string> chosen_;
  Speller speller_;
  std::vector<std::size_t> positions_;
};

const OperatorKind kWriteJson(kind_of<WriteJson>("write_json", {"lines"}));
const OperatorKind kWriteXml(kind_of<WriteXml>("write_xml", {"root", "row", "attributes", "namespace", "encoding"}));
const OperatorKind kToJson(kind_of<MarkupField<RowAsJson>>("to_json", {"fields"}));
const OperatorKind kToXml(kind_of<MarkupField<RowAsXmlElement>>("to_xml", {"fields", "row", "attributes"}));

}  // namespace
}  // namespace etl::flow
