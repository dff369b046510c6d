// The steps that read records of a fixed size, dBase tables, properties and whole files.

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "flow_files/dbase_table.hpp"
#include "formats/encoding.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

class FixedReader final : public flow::DocumentReader {
 public:
  FixedReader(const Step& step, std::vector<std::size_t> widths)
      : widths_(std::move(widths)),
        encoding_name_(read_encoding(step)),
        header_(step.xml.flag("header")),
        line_feeds_(step.xml.flag("line_feed")),
        size_(std::reduce(widths_.begin(), widths_.end())) {
    if (size_ == 0 || size_ > flow::kMaxPartBytes) fail("the fields' widths must add up to between 1 byte and 16 MiB");
  }

  void open(const flow::Document& document) override {
    blocks_ = flow::bytes_of(document);
    encoding_.emplace(encoding_name_);
    held_ = without_bom(blocks_());
    at_ = 0;
    count_ = 0;
  }

  bool read(flow::Records& records) override {
    while (!records.full()) {
      std::string_view record = take();
      if (record.empty()) return false;
      if (++count_ == 1 && header_) continue;
      records.add_row(count_);
      for (std::size_t i = 0; i < widths_.size(); ++i) {
        const std::string_view bytes = record.substr(0, widths_[i]);
        record.remove_prefix(bytes.size());
        if (std::ranges::all_of(bytes, [](signed char byte) { return byte >= ' '; })) {
          records.set(i, bytes);
        } else if (encoding_->decode(bytes, text_)) {
          records.set(i, text_);
        } else {
          records.spoil("", "encoding", fmt::format("field {} is not valid {}", i + 1, encoding_name_));
        }
      }
    }
    return true;
  }
  std::string describe(std::int64_t place) const override { return fmt::format("record {}", place); }

 private:
  std::string_view take() {
    while (held_.size() - at_ < size_ + 2) {
      const std::string_view block = blocks_();
      if (block.empty()) break;
      held_.erase(0, std::exchange(at_, 0)).append(block);
    }
    const std::string_view record = std::string_view(held_).substr(at_, size_);
    at_ += record.size();
    for (int i = 0; i < 2 && line_feeds_ && (held_[at_] == '\r' || held_[at_] == '\n'); ++i) ++at_;
    return record.size() < size_ ? record.substr(0, record.find_last_not_of("\r\n\x1A") + 1) : record;
  }

  std::vector<std::size_t> widths_;
  std::string encoding_name_;
  bool header_;
  bool line_feeds_;
  std::size_t size_;
  flow::Blocks blocks_;
  std::optional<data::Encoding> encoding_;
  std::string held_;
  std::size_t at_ = 0;
  std::int64_t count_ = 0;
  std::string text_;
};

class FixedInput final : public DocumentInput {
 public:
  explicit FixedInput(Step& step) : DocumentInput(step) {
    specs_ = {{.name = read_file_name(step, "filename"), .required = true}};
    adds_to_result_ = step.xml.flag("add_to_result_filenames");
    step.one_copy_suffices = step.xml.flag("parallel");
    std::vector<std::size_t> widths;
    for (const Element& field : step.xml.list("fields/field")) {
      add_converted(field);
      widths.push_back(std::max(field.small_integer("width"), 0));
    }
    set_reader(std::make_unique<FixedReader>(step, std::move(widths)));
  }
};

class XBaseInput final : public DocumentInput {
 public:
  explicit XBaseInput(Step& step)
      : DocumentInput(step),
        model_(read_file_name(step, "file_dbf")),
        encoding_(step.xml.has("charset_name") ? read_encoding(step, "charset_name") : "") {
    choose_source("accept_filenames", "accept_field");
    passes_input_ = false;
    if (!source_field_) specs_ = {{.name = model_, .required = true}};
    if (model_.empty()) step.xml.unsupported("no file of its own, from which to learn the fields");
  }

  Schema bind(flow::Binding& binding) override {
    const flow::DbaseTable table(find_files(step_, {{.name = model_, .required = true}}).at(0), encoding_);
    std::vector<std::string> names;
    for (const auto& column : table.columns()) {
      const ValueType type = column.field.type.is_number() ? ValueType::Number : value_type(column.field);
      const bool sized = type == ValueType::Number || type == ValueType::String;
      add_standard(make_field(column.field.name, is_moment(type) ? ValueType::Date : type,
                              plain_style(type, sized ? static_cast<int>(column.size) : -1,
                                          type == ValueType::Number ? column.decimals : -1)));
      names.push_back(column.field.name);
    }
    if (step_.xml.flag("add_rownr")) add_row_number(step_.text("field_rownr"));
    if (step_.xml.flag("include")) add_fact(step_.text("include_field"), FileFact::Name);
    set_reader(flow::make_dbase_reader(std::move(names), encoding_));
    return DocumentInput::bind(binding);
  }

 private:
  std::string model_;
  std::string encoding_;
};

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

const StepKinds kRecordInputs{{"FixedInput", translate_as<FixedInput>, Input::Optional, ""},
                              {"XBaseInput", translate_as<XBaseInput>, Input::Optional,
                               "Names from a field with no file of its own to give the fields"},
                              {"PropertyInput", translate_as<PropertyInput>, Input::Optional, ""},
                              {"LoadFileInput", translate_as<LoadFileInput>, Input::Optional, ""}};

}  // namespace
}  // namespace etl::kettle
