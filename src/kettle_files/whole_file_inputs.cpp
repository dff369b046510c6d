#include "base/text.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

// For formats that are read whole, into a list of rows.
class WholeFileReader final : public flow::DocumentReader {
 public:
  using Table = std::vector<std::vector<std::string>>;
  explicit WholeFileReader(std::function<Table(const flow::Document&)> parse) : parse_(std::move(parse)) {}

  void open(const flow::Document& document) override {
    table_ = parse_(document);
    next_ = 0;
  }
  bool read(flow::Records& records) override {
    for (; next_ < table_.size() && !records.full(); ++next_) {
      records.add_row(static_cast<std::int64_t>(next_) + 1);
      for (std::size_t i = 0; i < table_[next_].size(); ++i) records.set(i, table_[next_][i]);
    }
    return next_ < table_.size();
  }
  std::string describe(std::int64_t place) const override { return fmt::format("entry {}", place); }

 private:
  std::function<Table(const flow::Document&)> parse_;
  Table table_;
  std::size_t next_ = 0;
};

class PropertyInput final : public DocumentInput {
 public:
  explicit PropertyInput(Step& step) : DocumentInput(step), encoding_(read_encoding(step)) {
    const Element& xml = step.xml;
    ini_ = xml.choice("file_type", {"property", "ini"}) == 1;
    choose_source("filefield", "filename_Field");
    adds_to_result_ = xml.flag("isaddresult", true);
    needs_a_file_ = true;
    for (const Element& field : xml.list("fields/field")) {
      add_converted(field);
      columns_.push_back(field.choice("column", {"key", "value"}));
    }
    add_name_and_number(xml.flag("resetrownumber"));
    if (xml.flag("ini_section") && xml.has("ini_section_field")) {
      add_standard(make_field(step.text("ini_section_field"), ValueType::String));
      columns_.push_back(2);
    }
    add_further_facts();
    set_reader(std::make_unique<WholeFileReader>([this](const flow::Document& document) { return parse(document); }));
  }

 private:
  using Entry = std::array<std::string, 3>;  // key, value and section

  std::vector<Entry> ini_entries(std::string_view text, const std::string& name) const {
    const std::string wanted = step_.text("section");
    std::vector<Entry> entries;
    std::string section;
    bool found = wanted.empty();
    for (std::string_view line : split(text, '\n')) {
      line = trim(line);
      if (line.empty() || line[0] == ';' || line[0] == '#') continue;
      if (line[0] == '[' && line.back() == ']') {
        section = trim(line.substr(1, line.size() - 2));
        found = found || section == wanted;
      } else if (const std::size_t mark = line.find_first_of("=:"); wanted.empty() || section == wanted) {
        const std::string_view value = mark == line.npos ? "" : trim(line.substr(mark + 1));
        entries.push_back({std::string(trim(line.substr(0, mark))), std::string(value), section});
      }
    }
    if (!found) fail("{} has no section [{}]", name, wanted);
    return entries;
  }

  WholeFileReader::Table parse(const flow::Document& document) const {
    const std::string text = flow::whole_text(document, encoding_);
    std::vector<Entry> entries = ini_ ? ini_entries(text, document.name()) : std::vector<Entry>();
    for (const auto& [key, value] : ini_ ? ParameterMap() : parse_properties(text, document.name()))
      entries.push_back({key, value});
    WholeFileReader::Table table;
    for (Entry& entry : entries) {
      if (step_.xml.flag("resolvevaluevariable")) entry[1] = step_.expand(entry[1]);
      table.emplace_back();
      for (const std::size_t column : columns_) table.back().push_back(entry[column]);
    }
    return table;
  }

  std::string encoding_;
  bool ini_ = false;
  std::vector<std::size_t> columns_;
};

class LoadFileInput final : public DocumentInput {
 public:
  explicit LoadFileInput(Step& step) : DocumentInput(step), encoding_(read_encoding(step)) {
    const Element& xml = step.xml;
    choose_source("IsInFields", "DynamicFilenameField");
    adds_to_result_ = xml.flag("addresultfile");
    skips_empty_ = xml.flag("IsIgnoreEmptyFile");
    tolerates_missing_ = xml.flag("IsIgnoreMissingPath");
    for (const Element& field : xml.list("fields/field")) {
      add_converted(field);
      const bool size = field.choice("element_type", {"content", "size"}) == 1;
      wanted_.push_back(size ? Size : read_type(field) == ValueType::Binary ? Bytes : Text);
    }
    add_name_and_number();
    add_further_facts();
    set_reader(std::make_unique<WholeFileReader>([this](const flow::Document& document) { return load(document); }));
  }

 private:
  enum Wanted : std::uint8_t { Text, Bytes, Size };

  WholeFileReader::Table load(const flow::Document& document) const {
    WholeFileReader::Table table(1);
    for (const Wanted wanted : wanted_) {
      table[0].push_back(wanted == Size    ? std::to_string(fs::file_size(document.path))
                         : wanted == Bytes ? etl::read_file(document.path, flow::kMaxHeldBytes)
                                           : flow::whole_text(document, encoding_));
    }
    return table;
  }

  std::string encoding_;
  std::vector<Wanted> wanted_;
};

const StepKinds kWholeFileInputs{{"PropertyInput", translate_as<PropertyInput>, Input::Optional, ""},
                                 {"LoadFileInput", translate_as<LoadFileInput>, Input::Optional, ""}};

}  // namespace
}  // namespace etl::kettle
