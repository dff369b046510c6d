#include <algorithm>

#include "base/text.hpp"
#include "flow_files/xml_reader.hpp"
#include "flow_files/xml_stream.hpp"
#include "formats/encoding.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

// The dialog saves UTF-8 whether or not anyone chose it, so the document's own word then counts.
std::string forced_encoding(const Step& step) {
  std::string name = step.xml.has("encoding") ? read_encoding(step) : "";
  return data::is_utf8_name(name) ? "" : name;
}

class GetXmlData final : public DocumentInput {
 public:
  explicit GetXmlData(Step& step) : DocumentInput(step) {
    const Element& xml = step.xml;
    choose_source("IsInFields", "XmlField");
    field_is_content_ = source_field_ && !xml.flag("IsAFile");
    if (source_field_) xml.refuse_flag("readurl", "reading from a URL");
    xml.refuse_flag("validating", "validation against a DTD");
    adds_to_result_ = xml.flag("addresultfile");
    skips_empty_ = xml.flag("IsIgnoreEmptyFile");
    needs_a_file_ = !xml.flag("doNotFailIfNoFile");
    step.error_code = "GetXMLData001";
    flow::XmlSelection selection{.rows = step.text("loopxpath"), .encoding = forced_encoding(step)};
    if (!selection.rows.starts_with('/') && !names_variable(selection.rows)) selection.rows.insert(0, "/");
    for (const Element& field : xml.list("fields/field")) {
      add_converted(field);
      selection.fields.push_back({path_of(field), field.choice("result_type", {"valueof", "singlenode"}) == 1});
    }
    add_name_and_number();
    add_further_facts();
    if (step.checking() && names_variable(selection.rows)) selection.rows = "/*";
    set_reader(flow::make_xml_reader(selection));
  }

 private:
  std::string path_of(const Element& field) const {
    std::string path = step_.expand(field.word("xpath", "."));
    if (step_.xml.flag("usetoken") && path.find("@_") != std::string::npos) {
      field.unsupported("a token in an XPath");
      return ".";
    }
    const std::size_t last = path.rfind('/') + 1;
    if (to_lower(field.word("element_type")).starts_with("attribut") && path[last] != '@') path.insert(last, "@");
    return step_.checking() && names_variable(path) ? "." : path;
  }
};

// The old step, whose positions are such as "E=name/2", "A=id" and "R=row".
class XmlInput final : public DocumentInput {
 public:
  explicit XmlInput(Step& step) : DocumentInput(step) {
    specs_ = read_file_specs(step);
    needs_a_file_ = true;
    step.xml.refuse_text("file_base_uri", "a base URI for entities");
    flow::XmlSelection selection;
    for (const Element& position : step.xml.list("positions/position")) selection.rows += "/" + position.word();
    if (const auto skipped = step.xml.integer("skip"); skipped > 0)
      selection.rows += fmt::format("[position()>{}]", skipped);
    for (const Element& field : step.xml.list("fields/field")) {
      add_converted(field);
      std::string path = ".";
      for (const Element& position : field.list("positions/position")) path += location_step(position.word());
      selection.fields.push_back({path});
    }
    add_name_and_number();
    set_reader(flow::make_xml_reader(selection));
  }

 private:
  static std::string location_step(const std::string& position) {
    if (position.size() < 3 || position[1] != '=') fail("{} is not a position in XML", data::shown(position));
    const auto parts = split(std::string_view(position).substr(2), '/');
    if (position[0] == 'R') return "";
    if (position[0] == 'A') return fmt::format("/@{}", parts[0]);
    return parts.size() == 1 || parts[1] == "1" ? fmt::format("/{}", parts[0])
                                                : fmt::format("/{}[{}]", parts[0], parts[1]);
  }
};

// Gives a row for each start, attribute, text and end.
class XmlEventReader final : public flow::DocumentReader, flow::XmlStream {
 public:
  enum Item : std::uint8_t {
    Number,
    Code,
    Description,
    Line,
    Column,
    Id,
    ParentId,
    Level,
    Path,
    ParentPath,
    Name,
    Value
  };

  XmlEventReader(const Step& step, std::vector<Item> items)
      : items_(std::move(items)),
        encoding_(forced_encoding(step)),
        prefixes_(step.xml.flag("enableNamespaces")),
        trims_(step.xml.flag("enableTrim")),
        skipped_(step.integer("nrRowsToSkip", 0)),
        limit_(step.integer("rowLimit", 0)) {}

  void open(const flow::Document& document) override {
    start(flow::xml_text_of(document, encoding_), document.name());
    open_ = {{}};
    text_.clear();
    count_ = last_id_ = 0;
  }
  bool read(flow::Records& records) override {
    records_ = &records;
    if (count_ == 0) add(7, "START_DOCUMENT", "");
    if (limit_ > 0 && count_ >= limit_) return false;
    if (run()) return true;
    add(8, "END_DOCUMENT", "");
    return false;
  }
  std::string describe(std::int64_t place) const override { return fmt::format("event {}", place); }

 private:
  struct Open {
    std::string name;
    std::string path;
    std::int64_t id = 0;
  };

  std::string spell(Item item, int code) const {
    const Open* parent = open_.size() > 1 ? &open_[open_.size() - 2] : nullptr;
    if (item == Path) return open_.back().path;
    if (item == ParentPath || item == ParentId) {
      return parent == nullptr ? "" : item == ParentPath ? parent->path : std::to_string(parent->id);
    }
    return std::to_string(item == Number   ? count_
                          : item == Code   ? code
                          : item == Line   ? line()
                          : item == Column ? column()
                          : item == Id     ? open_.back().id
                                           : std::ssize(open_) - 1);
  }

  void add(int code, std::string_view description, std::string_view name, std::string_view value = {}) {
    ++count_;
    if (count_ <= skipped_ || (limit_ > 0 && count_ > limit_)) return;
    records_->add_row(count_);
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const Item item = items_[i];
      const std::string text = item == Description ? std::string(description)
                               : item == Name      ? std::string(name)
                               : item == Value     ? std::string(value)
                                                   : spell(item, code);
      if (!text.empty()) records_->set(i, text);
    }
  }

  void end_text() {
    const std::string_view text = trims_ ? trim(text_) : text_;
    if (!text.empty()) add(4, "CHARACTERS", open_.back().name, text);
    text_.clear();
  }

  void on_open(std::string_view name, flow::XmlAttributes attributes) override {
    end_text();
    const std::string seen(prefixes_ ? name : flow::local_name(name));
    open_.push_back({seen, open_.back().path + "/" + seen, ++last_id_});
    add(1, "START_ELEMENT", seen);
    const auto declares = [](std::string_view key) { return key == "xmlns" || key.starts_with("xmlns:"); };
    for (flow::XmlAttributes at = attributes; prefixes_ && *at != nullptr; at += 2) {
      if (declares(*at)) add(13, "NAMESPACE", (*at)[5] == 0 ? "" : *at + 6, at[1]);
    }
    for (flow::XmlAttributes at = attributes; *at != nullptr; at += 2) {
      if (!declares(*at)) add(10, "ATTRIBUTE", prefixes_ ? *at : flow::local_name(*at), at[1]);
    }
  }
  void on_text(std::string_view text) override { append_limited(text_, text); }
  void on_close(std::string_view /*name*/) override {
    end_text();
    add(2, "END_ELEMENT", open_.back().name);
    open_.pop_back();
    if (records_->full() || (limit_ > 0 && count_ >= limit_)) pause();
  }

  std::vector<Item> items_;
  std::string encoding_;
  bool prefixes_;
  bool trims_;
  std::int64_t skipped_;
  std::int64_t limit_;
  flow::Records* records_ = nullptr;
  std::vector<Open> open_;
  std::string text_;
  std::int64_t count_ = 0;
  std::int64_t last_id_ = 0;
};

class XmlInputStream final : public DocumentInput {
 public:
  explicit XmlInputStream(Step& step) : DocumentInput(step) {
    // In the order of XmlEventReader::Item.
    constexpr std::array<std::string_view, 12> kTags{"RowNumber",          "DataTypeNumeric",   "DataTypeDescription",
                                                     "XmlLocationLine",    "XmlLocationColumn", "XmlElementID",
                                                     "XmlParentElementID", "XmlElementLevel",   "XmlPath",
                                                     "XmlParentPath",      "XmlDataName",       "XmlDataValue"};
    const Element& xml = step.xml;
    field_is_content_ = xml.flag("sourceFromInput");
    passes_input_ = field_is_content_;
    if (field_is_content_ || !step.sources.empty())
      source_field_ = step.text(field_is_content_ ? "sourceFieldName" : "filename");
    if (!source_field_) specs_ = {{.name = read_file_name(step, "filename"), .required = true}};
    adds_to_result_ = xml.flag("addResultFile");
    if (xml.flag("includeFilenameField")) add_fact(step.text("filenameField"), FileFact::Name);
    std::vector<XmlEventReader::Item> items;
    for (std::size_t i = 0; i < kTags.size(); ++i) {
      if (!xml.flag(fmt::format("include{}Field", kTags[i]))) continue;
      items.push_back(static_cast<XmlEventReader::Item>(i));
      const bool text = i == XmlEventReader::Description || i >= XmlEventReader::Path;
      add_standard(
          make_field(step.text(fmt::format("{}Field", kTags[i])), text ? ValueType::String : ValueType::Integer));
    }
    set_reader(std::make_unique<XmlEventReader>(step, std::move(items)));
  }

  // Where other steps lead to it, its "filename" is a field, if there is one of that name.
  Schema bind(flow::Binding& binding) override {
    if (source_field_ && !field_is_content_ && !data::find_field(binding.input, *source_field_)) {
      specs_ = {{.name = *std::exchange(source_field_, std::nullopt), .required = true}};
    }
    return DocumentInput::bind(binding);
  }
};

const StepKinds kXmlInputs{
    {"getXMLData", translate_as<GetXmlData>, Input::Optional, "URLs, tokens in paths, validation"},
    {"XMLInput", translate_as<XmlInput>, Input::Optional, "A base URI"},
    {"XMLInputStream", translate_as<XmlInputStream>, Input::Optional, ""}};

}  // namespace
}  // namespace etl::kettle
