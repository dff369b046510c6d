#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "flow_files/escapes.hpp"
#include "flow_files/workbook.hpp"
#include "flow_files/xml_stream.hpp"
#include "flow_files/zip_archive.hpp"
#include "formats/limits.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

// For the small parts, where only the tags matter.
class TagVisitor final : public XmlStream {
 public:
  using Visit = std::function<void(std::string_view parent, std::string_view name, XmlAttributes)>;
  explicit TagVisitor(Visit visit) : visit_(std::move(visit)) {}

 private:
  void on_open(std::string_view name, XmlAttributes attributes) override {
    if (depth() == 2) section_ = local_name(name);
    visit_(section_, local_name(name), attributes);
  }

  Visit visit_;
  std::string section_;
};

int small_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// Characters that XML cannot hold are written as _xHHHH_.
void undo_escapes(std::string& text) {
  constexpr std::size_t kSize = 7;
  if (text.find("_x") == std::string::npos) return;
  const std::u16string given = to_utf16(text);
  std::u16string units;
  for (std::size_t at = 0; at < given.size(); ++at) {
    units += given[at];
    if (at + kSize > given.size() || given[at] != '_' || given[at + 1] != 'x' || given[at + kSize - 1] != '_') continue;
    std::string digits;
    for (std::size_t i = 2; i < kSize - 1; ++i) digits += given[at + i] < 0x80 ? static_cast<char>(given[at + i]) : '?';
    std::uint16_t unit = 0;
    if (std::from_chars(digits.data(), digits.data() + 4, unit, 16).ptr != digits.data() + 4) continue;
    units.back() = unit;
    at += kSize - 1;
  }
  text = from_utf16(units);
}

class XlsxWorkbook final : public Workbook, XmlStream {
 public:
  XlsxWorkbook(ZipArchive archive, std::string name) : archive_(std::move(archive)), name_(std::move(name)) {
    if (!archive_.has("_rels/.rels")) fail("{} is a zip archive, but not a workbook", name_);
    const std::string book = find_part(links_of(""), "/officeDocument");
    if (!book.ends_with(".xml")) fail("{} is not a workbook that can be read; save it as xlsx", name_);
    const auto links = links_of(book);
    read_book(book, links);
    read_styles(find_part(links, "/styles"));
    if (const std::string part = find_part(links, "/sharedStrings"); !part.empty()) {
      start(archive_.open(part, 2 * kMaxHeldBytes), name_);
      run();
    }
  }

  void open_sheet(std::size_t index) override {
    start(archive_.open(parts_.at(index)), fmt::format("{} sheet {}", name_, data::shown(sheets_[index])));
    row_.number = 0;
    taking_ = phonetic_ = false;
  }
  const SheetRow* next() override { return run() ? &row_ : nullptr; }

 private:
  struct Link {
    std::string type;
    std::string part;
  };
  using Links = std::map<std::string, Link, std::less<>>;

  void visit(const std::string& part, TagVisitor::Visit action) const {
    TagVisitor visitor(std::move(action));
    visitor.start(archive_.open(part, kMaxHeldBytes), name_ + ": " + escape_bytes(part));
    visitor.run();
  }

  Links links_of(const fs::path& part) const {
    Links links;
    const fs::path folder = part.parent_path();
    visit(folder / "_rels" / (part.filename().native() + ".rels"), [&](auto, auto tag, XmlAttributes attributes) {
      if (tag != "Relationship") return;
      const fs::path target = (folder / attribute(attributes, "Target")).lexically_normal().relative_path();
      links[std::string(attribute(attributes, "Id"))] = {std::string(attribute(attributes, "Type")), target};
    });
    return links;
  }

  static std::string find_part(const Links& links, std::string_view type) {
    for (const auto& [id, link] : links) {
      if (link.type.ends_with(type)) return link.part;
    }
    return "";
  }

  void read_book(const std::string& part, const Links& links) {
    visit(part, [&](auto section, auto tag, XmlAttributes attributes) {
      if (section == "workbookPr") {
        styles_.from_1904 = attribute(attributes, "date1904") == "1" || attribute(attributes, "date1904") == "true";
      }
      const auto link = tag == "sheet" ? links.find(attribute(attributes, "id")) : links.end();
      if (link == links.end() || !link->second.type.ends_with("/worksheet")) return;
      undo_escapes(sheets_.emplace_back(attribute(attributes, "name")));
      parts_.push_back(link->second.part);
    });
  }

  void read_styles(const std::string& part) {
    if (part.empty()) return;
    visit(part, [&](auto section, auto tag, XmlAttributes attributes) {
      const int format = small_number(attribute(attributes, "numFmtId"));
      if (section == "numFmts" && tag == "numFmt") styles_.add_format(format, attribute(attributes, "formatCode"));
      if (section == "cellXfs" && tag == "xf") styles_.style_formats.push_back(format);
    });
  }

  // The shared strings and the sheets have so much in common that one set of handlers reads both.
  void on_open(std::string_view name, XmlAttributes attributes) override {
    name = name.size() == 1 ? name : local_name(name);
    if (name == "c") {
      open_cell(attributes);
    } else if (name == "v" || name == "t") {
      taking_ = !phonetic_;
      has_value_ = true;
    } else if (name == "f") {
      has_formula_ = true;
    } else if (name == "si") {
      value_.clear();
    } else if (name == "rPh") {
      phonetic_ = true;
    } else if (name == "row" && depth() == 3) {
      const int number = small_number(attribute(attributes, "r"));
      if (number > 0 && number <= row_.number)
        fail("{} is damaged: row {} comes after row {}", document_name(), number, row_.number);
      row_.number = number > 0 ? number : row_.number + 1;
      if (row_.number > kMaxSheetRows) fail("{} has more than the limit of {} rows", document_name(), kMaxSheetRows);
      row_.clear();
      next_column_ = row_bytes_ = 0;
    }
  }

  void open_cell(XmlAttributes attributes) {
    type_.clear();
    value_.clear();
    style_ = 0;
    has_value_ = has_formula_ = false;
    for (; *attributes != nullptr; attributes += 2) {
      if (attributes[0][1] != 0) continue;
      if (attributes[0][0] == 't') type_ = attributes[1];
      if (attributes[0][0] == 's') style_ = small_number(attributes[1]);
      if (attributes[0][0] != 'r') continue;
      std::size_t column = 0;
      for (const char* at = attributes[1]; *at >= 'A' && *at <= 'Z' && column <= kMaxSheetColumns; ++at) {
        column = column * 26 + (*at - 'A' + 1);
      }
      if (column > 0) next_column_ = column - 1;
    }
  }

  void on_text(std::string_view text) override {
    if (taking_) append_limited(value_, text);
  }

  void on_close(std::string_view name) override {
    name = name.size() == 1 ? name : local_name(name);
    taking_ = false;
    if (name == "c") {
      if (has_value_ || has_formula_) add_cell();
      ++next_column_;
    } else if (name == "si") {
      undo_escapes(value_);
      shared_ += value_;
      shared_ends_.push_back(static_cast<std::uint32_t>(shared_.size()));
      if (shared_.size() + shared_ends_.size() * sizeof shared_ends_[0] > kMaxHeldBytes)
        fail("{} has more than the limit of {} MiB of text", name_, kMaxHeldBytes >> 20);
    } else if (name == "rPh") {
      phonetic_ = false;
    } else if (name == "row" && depth() == 3) {
      pause();
    }
  }

  // Each cell has its own copy of a shared text.
  void add_cell() {
    SheetCell& cell = row_.cell(next_column_);
    fill(cell);
    row_bytes_ += cell.kind == SheetCell::Kind::Text || cell.kind == SheetCell::Kind::Error ? cell.text.size() : 0;
    if (row_bytes_ <= data::kLongestRecord) return;
    fail("{}: row {} is larger than the limit of {} MiB", document_name(), row_.number, data::kLongestRecord >> 20);
  }

  void fill(SheetCell& cell) {
    const std::string_view type = type_;
    if (has_value_ && (type == "str" || type == "inlineStr")) {
      undo_escapes(value_);
      return cell.set_text(SheetCell::Kind::Text, value_);
    }
    if (value_.empty())
      return cell.set_text(has_formula_ ? SheetCell::Kind::Error : SheetCell::Kind::Empty,
                           "a formula with no saved result");
    if (type == "e") return cell.set_text(SheetCell::Kind::Error, value_);
    if (type == "s") {
      const auto index = static_cast<std::size_t>(parse_integer(value_).value_or(-1));
      if (index >= shared_ends_.size() - 1) damaged();
      const std::size_t begin = shared_ends_[index];
      return cell.set_text(SheetCell::Kind::Text, {shared_.data() + begin, shared_ends_[index + 1] - begin});
    }
    if (type == "d") return set_iso_moment(cell, value_);
    const std::string_view digits = value_ == "true" ? "1" : value_ == "false" ? "0" : trim(value_);
    double number = 0;
    const auto [end, code] = std::from_chars(digits.begin(), digits.end(), number);
    if (end != digits.end() || code != std::errc()) damaged();
    styles_.set_number(cell, number, style_);
    if (type == "b") cell.kind = SheetCell::Kind::Boolean;
    // Other programs write whole numbers of more digits than Excel keeps.
    if (cell.kind == SheetCell::Kind::Number && digits.size() > 15 && all_digits(digits.substr(1))) {
      cell.set_text(SheetCell::Kind::Text, digits);
    }
  }

  [[noreturn]] void damaged() const {
    fail("{}: cell {}{} is damaged", document_name(), column_letters(next_column_), row_.number);
  }

  ZipArchive archive_;
  std::string name_;
  std::vector<std::string> parts_;
  NumberStyles styles_;
  std::string shared_;
  std::vector<std::uint32_t> shared_ends_{0};
  SheetRow row_;
  std::size_t row_bytes_ = 0;
  std::size_t next_column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  std::string value_;
  bool has_value_ = false;
  bool has_formula_ = false;
  bool taking_ = false;
  bool phonetic_ = false;
};

}  // namespace

std::unique_ptr<Workbook> open_xlsx(const ZipArchive& archive, const std::string& name) {
  return std::make_unique<XlsxWorkbook>(archive, name);
}

}  // namespace etl::flow
