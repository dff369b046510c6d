#include "flow_files/biff.hpp"
#include "flow_files/compound_file.hpp"
#include "flow_files/escapes.hpp"
#include "flow_files/little_endian.hpp"
#include "flow_files/sheet_writer.hpp"

namespace etl::flow {
namespace {

constexpr std::size_t kLongestBiffRecord = 8224;
// Excel expects 15 styles of its own before those of cells.
constexpr int kFirstCellStyle = 15;

template <typename... Values>
std::string words(Values... values) {
  std::string bytes;
  append_as<std::uint16_t>(bytes, values...);
  return bytes;
}

void add_record(std::string& stream, biff::Record kind, std::string_view body) {
  append_as<std::uint16_t>(stream, kind, body.size());
  stream += body;
}

template <typename Length>
std::string counted_text(std::string_view text) {
  const std::u16string units = to_utf16(text);
  std::string bytes;
  append_as<Length>(bytes, units.size());
  bytes += '\1';
  for (const char16_t unit : units) append_as<std::uint16_t>(bytes, unit);
  return bytes;
}

std::string begin_record(int type) { return words(biff::Begin, 16, biff::kVersion, type, 0x0DBB, 0x07CC, 0, 0, 6, 0); }

// Holds the workbook in memory, as each part states where the later ones are.
class XlsWriter final : public SheetWriter {
 public:
  explicit XlsWriter(fs::path path) : SheetWriter(65'536, 256), path_(std::move(path)) {}

  void finish() override {
    std::string stream = globals();
    std::vector<std::size_t> links;
    for (const std::string& name : sheets_) {
      links.push_back(stream.size() + 4);
      add_record(stream, biff::Sheet, words(0, 0, 0) + counted_text<std::uint8_t>(name));
    }
    std::memcpy(texts_[0].data(), &text_count_, 4);
    std::memcpy(texts_[0].data() + 4, &text_count_, 4);
    for (const std::string& part : texts_)
      add_record(stream, &part == texts_.data() ? biff::SharedTexts : biff::Continue, part);
    add_record(stream, biff::End, "");
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      const auto start = static_cast<std::uint32_t>(stream.size());
      std::memcpy(stream.data() + links[i], &start, 4);
      const Body& body = bodies_[i];
      stream += begin_record(0x10) + body.widths;
      add_record(stream, biff::Dimensions, words(0, 0, body.rows, body.rows >> 16, 0, body.columns, 0));
      stream += body.cells;
      add_record(stream, biff::SheetWindow, words(i == 0 ? 0x06B6 : 0x00B6, 0, 0, 64, 0, 0, 0, 0, 0));
      add_record(stream, biff::End, "");
    }
    write_file(path_, make_compound_file("Workbook", std::move(stream)));
    sync_path(path_);
  }

 private:
  struct Body {
    std::string widths;
    std::string cells;
    std::int64_t rows = 0;
    std::size_t columns = 0;
  };

  std::string globals() const {
    std::string stream = begin_record(0x05);
    add_record(stream, biff::CodePage, words(1200));
    add_record(stream, biff::BookWindow, words(0, 0, 0x4000, 0x2000, 0x38, 0, 0, 1, 600));
    for (const int weight : {400, 700, 400, 400}) {
      add_record(stream, biff::Font, words(200, 0, 0x7FFF, weight, 0, 0, 0) + counted_text<std::uint8_t>("Arial"));
    }
    for (std::size_t i = 0; i < formats_.size(); ++i) {
      add_record(stream, biff::Format, words(kFirstOwnFormat + i) + counted_text<std::uint16_t>(formats_[i]));
    }
    const auto add_style = [&](int font, std::size_t format, int flags) {
      add_record(stream, biff::Style, words(font, format, flags, 0x20, flags == 1 ? 0x0C00 : 0, 0, 0, 0, 0, 0x20C0));
    };
    for (int i = 0; i < kFirstCellStyle; ++i) add_style(0, 0, 0xFFF5);
    add_style(0, 0, 1);
    add_style(1, 0, 1);
    for (std::size_t i = 0; i < formats_.size(); ++i) add_style(0, kFirstOwnFormat + i, 1);
    add_record(stream, biff::NamedStyle, words(0x8000, 0xFF00));
    return stream;
  }

  void on_sheet(const std::vector<int>& widths) override {
    Body& body = bodies_.emplace_back();
    for (std::size_t i = 0; i < widths.size(); ++i) {
      add_record(body.widths, biff::ColumnInfo, words(i, i, widths[i] * 256, kFirstCellStyle, 0, 0));
    }
  }

  void on_cell(std::size_t column, const SheetCell& cell, Style style) override {
    Body& body = bodies_.back();
    body.rows = row_;
    body.columns = std::max(body.columns, column + 1);
    std::string record = words(row_ - 1, column, kFirstCellStyle + style);
    if (cell.kind == SheetCell::Kind::Text) {
      append_as<std::uint32_t>(record, text_count_++);
      add_record(body.cells, biff::SharedLabel, record);
      share(cell.text);
    } else if (cell.kind == SheetCell::Kind::Boolean) {
      add_record(body.cells, biff::BooleanOrError, record + words(cell.number != 0));
    } else {
      append_as<double>(record, cell.number);
      add_record(body.cells, biff::Number, record);
    }
    if (body.cells.size() + texts_.size() * kLongestBiffRecord > kMaxHeldBytes) {
      fail("an xls file is limited to {} MiB; write xlsx", kMaxHeldBytes >> 20);
    }
  }

  // A text may be cut between records, but neither in its first character nor between two halves.
  void share(std::string_view text) {
    const std::u16string units = to_utf16(text);
    if (texts_.back().size() + 8 > kLongestBiffRecord) texts_.emplace_back();
    texts_.back() += words(units.size()) + '\1';
    for (const char16_t unit : units) {
      const bool second_half = unit >= 0xDC00 && unit < 0xE000;
      if (!second_half && texts_.back().size() + 4 > kLongestBiffRecord) texts_.emplace_back("\1");
      append_as<std::uint16_t>(texts_.back(), unit);
    }
  }

  fs::path path_;
  std::vector<Body> bodies_;
  std::vector<std::string> texts_{std::string(8, 0)};
  std::uint32_t text_count_ = 0;
};

}  // namespace

std::unique_ptr<SheetWriter> make_xls_writer(const fs::path& path) { return std::make_unique<XlsWriter>(path); }

}  // namespace etl::flow
