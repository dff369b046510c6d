#include <algorithm>

#include "base/text.hpp"
#include "flow_files/escapes.hpp"
#include "kettle/rows.hpp"
#include "kettle_files/file_input.hpp"
#include "kettle_files/output_files.hpp"

namespace etl::kettle {
namespace {

struct XmlItem {
  std::size_t position;
  Printer printer;
  std::string name;
  bool is_attribute = false;
  std::string null_text;
  std::string parent;  // of an attribute
};

std::string checked_xml_name(std::string name) {
  if (!flow::is_xml_name(name) && !names_variable(name)) fail("{} cannot be a name in XML", data::shown(name));
  return name;
}

void append_attribute(std::string& out, const std::string& name, std::string_view value) {
  flow::append_xml_text(out.append(" ").append(name).append("=\""), value, true);
  out += '"';
}

// After an element's name and attributes.
void close_element(std::string& out, const std::string& name, std::string_view markup) {
  markup.empty() ? out.append("/>") : out.append(">").append(markup).append("</").append(name).append(">");
}

std::string declaration_for(const Step& step) {
  return fmt::format(R"(<?xml version="1.0" encoding="{}"?>)", step.text("encoding", "UTF-8"));
}

class XmlOutput final : public flow::Operator {
 public:
  explicit XmlOutput(Step& step)
      : step_(step),
        root_(checked_xml_name(step.text("xml_main_element"))),
        row_(checked_xml_name(step.text("xml_repeat_element"))),
        omits_nulls_(step.xml.flag("file/omit_null_values")),
        files_(step, step.xml.flag("file/zipped") ? TextOutputs::Packing::Zip : TextOutputs::Packing::None,
               step.xml.flag("file/add_to_result_filenames")) {
    for (const Element& field : step.xml.list("fields/field")) read_style(field, read_type(field));
    if (!step.xml.has("encoding")) files_.set_encoding("UTF-8");
  }

  Schema bind(flow::Binding& binding) override {
    const std::vector<Element> listed = step_.xml.list("fields/field");
    Schema written;
    for (std::size_t i = 0; i < (listed.empty() ? binding.input.size() : listed.size()); ++i) {
      const Element xml = listed.empty() ? Element() : listed[i];
      const std::size_t position = xml ? flow::field_position(binding.input, xml.text("name")) : i;
      Field field = binding.input[position];
      if (xml) field = make_field(field.name, value_type(field), read_style(xml, value_type(field)));
      field.type = binding.input[position].type;
      field.origin = binding.input[position].origin;
      field.name = checked_xml_name(xml.text("element", field.name));
      items_.push_back({position, Printer(field), field.name, same_name(xml.word("content_type"), "Attribute")});
      written.push_back(std::move(field));
    }
    std::string header = declaration_for(step_) + "\n<" + root_;
    if (step_.xml.has("name_space")) append_attribute(header, "xmlns", step_.text("name_space"));
    files_.set_layout({[this](const Chunk& chunk, std::string& text) { spell(chunk, text); }, header + ">\n",
                       "</" + root_ + ">\n", files_.name().split_every()});
    binding.writes({.name = files_.name().stem()}, "replace", written);
    return binding.input;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    files_.write(chunk, files_.name().stem());
    port.count("written", static_cast<std::int64_t>(chunk.rows));
    port.emit(chunk);
  }

  void finish(flow::Port& /*port*/) override {
    if (!files_.any() && !step_.xml.flag("file/do_not_open_newfile_init")) files_.write_text("");
    files_.finish();
  }

 private:
  void spell(const Chunk& chunk, std::string& out) const {
    std::string markup;
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      out.append("<").append(row_);
      for (const XmlItem& item : items_) {
        const Cell cell = chunk.cell(row, item.position);
        if (item.is_attribute && !cell.null) append_attribute(out, item.name, item.printer.text(cell));
      }
      out += '>';
      for (const XmlItem& item : items_) {
        if (item.is_attribute) continue;
        if (&item != items_.data()) out += ' ';
        markup.clear();
        flow::append_xml_text(markup, item.printer.text(chunk.cell(row, item.position)));
        if (!markup.empty() || !omits_nulls_) close_element(out.append("<").append(item.name), item.name, markup);
      }
      out.append("</").append(row_).append(">\n");
    }
  }

  Step& step_;
  std::string root_;
  std::string row_;
  bool omits_nulls_;
  std::vector<XmlItem> items_;
  TextOutputs files_;
};

// Makes one row a small document.
class RowAsXml {
 public:
  RowAsXml(const Step& step, const Rows& rows)
      : root_(step.xml.text("xml_repeat_element")),
        declaration_(step.xml.flag("file/omitXMLheader") ? "" : declaration_for(step)),
        omits_nulls_(step.xml.flag("file/omitNullValues")) {
    for (const Element& xml : step.xml.list("fields/field")) {
      Field field = rows.field(xml.text("name"));
      const ValueType type = value_type(field);
      Style style = read_style(xml, type);
      if (!xml.has("format")) style.mask = "#,##0.###";
      if (is_numeric(type) || (is_moment(type) && xml.has("format"))) field.style = make_field("", type, style).style;
      items_.push_back({rows.position(field.name), Printer(field), xml.text("element", xml.text("name")),
                        xml.flag("attribute"), xml.text("nullif"), xml.text("attributeParentName")});
    }
  }

  Values operator()(const Chunk& chunk, std::size_t row) const {
    struct Node {
      const std::string* name;  // null for the root's own text
      std::string markup;
      std::map<std::string, std::string> attributes;  // Java writes them in order of name
    };
    std::vector<Node> nodes{{&root_}};
    for (const XmlItem& item : items_) {
      std::string text = item.printer.text(chunk.cell(row, item.position));
      if (text.empty() && omits_nulls_) continue;
      if (text.empty()) text = item.null_text;
      if (item.is_attribute) {
        const auto parent = std::ranges::find_if(
            nodes, [&](const Node& node) { return node.name != nullptr && *node.name == item.parent; });
        (parent == nodes.end() ? nodes[0] : *parent).attributes[item.name] = std::move(text);
      } else {
        nodes.push_back({item.name == root_ ? nullptr : &item.name});
        flow::append_xml_text(nodes.back().markup, text);
      }
    }
    const auto write = [](const Node& node, std::string& out) {
      out.append("<").append(*node.name);
      for (const auto& [name, value] : node.attributes) append_attribute(out, name, value);
      close_element(out, *node.name, node.markup);
    };
    for (const Node& node : std::span(nodes).subspan(1)) {
      node.name == nullptr ? void(nodes[0].markup += node.markup) : write(node, nodes[0].markup);
    }
    std::string document = declaration_;
    write(nodes[0], document);
    return {std::move(document)};
  }

 private:
  std::string root_;
  std::string declaration_;
  bool omits_nulls_;
  std::vector<XmlItem> items_;
};

flow::OperatorPtr translate_add_xml(Step& step) {
  checked_xml_name(step.xml.text("xml_repeat_element"));
  for (const Element& field : step.xml.list("fields/field")) {
    read_style(field, read_type(field));
    checked_xml_name(field.text("element", field.text("name")));
  }
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    rows.add_by_row({make_field(step.xml.text("valueName"), ValueType::String)}, RowAsXml(step, rows));
  });
}

const StepKinds kXmlOutputs{{"XMLOutput", translate_as<XmlOutput>, Input::Needed, "Output to a servlet"},
                            {"AddXML", translate_add_xml, Input::Needed, ""}};

}  // namespace
}  // namespace etl::kettle
