// Written here and not by libxlsxwriter, which keeps only 16 digits of a number.

#include <fcntl.h>

#include <charconv>

#include "base/error.hpp"
#include "flow_files/escapes.hpp"
#include "flow_files/sheet_writer.hpp"
#include "flow_files/zip_archive.hpp"

namespace etl::flow {
namespace {

constexpr std::string_view kPartStart = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
constexpr std::string_view kSchemas = "http://schemas.openxmlformats.org";

std::string open_part(std::string_view tag, std::string_view space, std::string_view more = {}) {
  return fmt::format(R"({}<{} xmlns="{}/{}"{}>)", kPartStart, tag, kSchemas, space, more);
}

std::string relationship(std::size_t id, std::string_view type, std::string_view target) {
  return fmt::format(R"(<Relationship Id="rId{}" Type="{}/officeDocument/2006/relationships/{}" Target="{}"/>)", id,
                     kSchemas, type, target);
}

std::string content_type(std::string_view part, std::string_view type) {
  return fmt::format(
      R"(<Override PartName="/xl/{}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
      part, type);
}

// Control characters are written as _xHHHH_, and so is the first character of what only looks like that.
void append_cell_text(std::string& out, std::string_view text) {
  std::size_t plain = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool lookalike = byte == '_' && at + 6 < text.size() && text[at + 1] == 'x';
    if (!lookalike && (byte >= ' ' || byte == '\t' || byte == '\n')) continue;
    append_xml_text(out, text.substr(plain, at - plain));
    out += fmt::format("_x{:04X}_", byte);
    plain = at + 1;
  }
  append_xml_text(out, text.substr(plain));
}

// Each sheet goes to a nameless file, and from there into the archive.
class XlsxWriter final : public SheetWriter {
 public:
  XlsxWriter(fs::path path, fs::path scratch)
      : SheetWriter(kMaxSheetRows, kMaxSheetColumns), path_(std::move(path)), scratch_(std::move(scratch)) {}

  void finish() override {
    end_sheet();
    std::string types =
        open_part("Types", "package/2006/content-types") +
        R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
        R"(<Default Extension="xml" ContentType="application/xml"/>)" +
        content_type("workbook.xml", "sheet.main") + content_type("styles.xml", "styles");
    const std::string no_links = open_part("Relationships", "package/2006/relationships");
    std::string links = no_links + relationship(sheets_.size() + 1, "styles", "styles.xml");
    std::string book = open_part("workbook", "spreadsheetml/2006/main",
                                 fmt::format(R"( xmlns:r="{}/officeDocument/2006/relationships")", kSchemas)) +
                       "<sheets>";
    std::vector<ZipEntry> entries;
    for (std::size_t i = 0; i < sheets_.size(); ++i) {
      const std::string part = fmt::format("worksheets/sheet{}.xml", i + 1);
      types += content_type(part, "worksheet");
      links += relationship(i + 1, "worksheet", part);
      append_xml_text(book += "<sheet name=\"", sheets_[i], true);
      book += fmt::format(R"(" sheetId="{0}" r:id="rId{0}"/>)", i + 1);
      entries.push_back({.name = "xl/" + part, .file = fmt::format("/proc/self/fd/{}", files_[i].get())});
    }
    entries.insert(entries.begin(), {{"[Content_Types].xml", types + "</Types>"},
                                     {"_rels/.rels", no_links + relationship(1, "officeDocument", "xl/workbook.xml") +
                                                         "</Relationships>"},
                                     {"xl/workbook.xml", book + "</sheets></workbook>"},
                                     {"xl/_rels/workbook.xml.rels", links + "</Relationships>"},
                                     {"xl/styles.xml", styles()}});
    write_zip(path_, entries);
  }

 private:
  std::string styles() const {
    std::string formats;
    std::string cells = R"(<xf numFmtId="0" fontId="0" xfId="0"/><xf numFmtId="0" fontId="1" xfId="0" applyFont="1"/>)";
    for (std::size_t i = 0; i < formats_.size(); ++i) {
      append_xml_text(formats += fmt::format(R"(<numFmt numFmtId="{}" formatCode=")", kFirstOwnFormat + i), formats_[i],
                      true);
      formats += "\"/>";
      cells += fmt::format(R"(<xf numFmtId="{}" fontId="0" xfId="0" applyNumberFormat="1"/>)", kFirstOwnFormat + i);
    }
    return open_part("styleSheet", "spreadsheetml/2006/main") +
           (formats.empty() ? "" : "<numFmts>" + formats + "</numFmts>") +
           R"(<fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>)"
           R"(<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
           R"(<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
           R"(<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs>)" +
           cells +
           R"(</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)";
  }

  void on_sheet(const std::vector<int>& widths) override {
    end_sheet();
    files_.push_back(open_file(scratch_, O_TMPFILE | O_RDWR));
    text_ = open_part("worksheet", "spreadsheetml/2006/main") + (widths.empty() ? "" : "<cols>");
    for (std::size_t i = 0; i < widths.size(); ++i) {
      text_ += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", i + 1, widths[i]);
    }
    text_ += widths.empty() ? "<sheetData>" : "</cols><sheetData>";
    open_row_ = 0;
  }

  void on_cell(std::size_t column, const SheetCell& cell, Style style) override {
    if (open_row_ != row_) {
      if (text_.size() > std::size_t{256} * 1024) flush();
      row_digits_ = std::to_string(row_);
      text_.append(open_row_ == 0 ? "<row r=\"" : "</row><row r=\"").append(row_digits_).append("\">");
      open_row_ = row_;
    }
    while (starts_.size() <= column) starts_.push_back("<c r=\"" + column_letters(starts_.size()));
    text_.append(starts_[column]).append(row_digits_);
    if (style != 0) text_.append("\" s=\"").append(std::to_string(style));
    if (cell.kind == SheetCell::Kind::Text) {
      const bool spaced = cell.text.find_first_of(" \t\n") != std::string::npos;
      text_ += spaced ? R"(" t="inlineStr"><is><t xml:space="preserve">)" : R"(" t="inlineStr"><is><t>)";
      append_cell_text(text_, cell.text);
      text_ += "</t></is></c>";
      return;
    }
    std::array<char, 32> digits;
    text_ += cell.kind == SheetCell::Kind::Boolean ? R"(" t="b"><v>)" : "\"><v>";
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), cell.number).ptr).append("</v></c>");
  }

  void flush() {
    write_all(files_.back().get(), text_, scratch_);
    text_.clear();
  }

  void end_sheet() {
    if (files_.empty()) return;
    text_ += open_row_ == 0 ? "</sheetData></worksheet>" : "</row></sheetData></worksheet>";
    flush();
  }

  fs::path path_;
  fs::path scratch_;
  std::vector<Fd> files_;
  std::vector<std::string> starts_;
  std::string text_;
  std::string row_digits_;
  std::int64_t open_row_ = 0;
};

}  // namespace

std::unique_ptr<SheetWriter> make_xlsx_writer(const fs::path& path, const fs::path& scratch_folder) {
  return std::make_unique<XlsxWriter>(path, scratch_folder);
}

}  // namespace etl::flow
