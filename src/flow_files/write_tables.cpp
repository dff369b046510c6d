// Rows as a workbook, a dBase table and a row file.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "flow_files/little_endian.hpp"
#include "flow_files/row_file.hpp"
#include "flow_files/sheet_writer.hpp"
#include "flow_files/write_file.hpp"
#include "formats/encoding.hpp"
#include "formats/file_format.hpp"

namespace etl::flow {
namespace {

class WriteExcel final : public WriteFile {
 public:
  WriteExcel(const ObjectReader& options, Context& context)
      : WriteFile(options, context, "write_excel"),
        sheet_(options.text("sheet", "Sheet1")),
        header_(options.flag("header", true)) {}

 private:
  void begin() override {
    const std::string extension = to_lower(path_.extension().native());
    if (extension != ".xlsx" && extension != ".xls") fail("the name of a workbook ends in .xlsx or .xls");
    book_ =
        extension == ".xls" ? make_xls_writer(add_draft()) : make_xlsx_writer(add_draft(), context_.scratch_folder());
    std::vector<int> widths;
    for (const Field& field : fields_) {
      styles_.push_back(book_->style(sheet_format(field.type)));
      widths.push_back(column_width(field));
    }
    book_->begin_sheet(context_.expand(sheet_), widths);
    if (header_) book_->put_names(fields_);
  }

  void write(const Chunk& chunk) override {
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      book_->begin_row();
      for (std::size_t i = 0; i < fields_.size(); ++i) {
        to_sheet_cell(chunk.cell(row, i), fields_[i].type, cell_);
        book_->put(i, cell_, styles_[i]);
      }
    }
  }

  void end() override { book_->finish(); }

  std::string sheet_;
  bool header_;
  std::unique_ptr<SheetWriter> book_;
  std::vector<SheetWriter::Style> styles_;
  SheetCell cell_;
};

// dBase III, with a .cpg file beside it that names the encoding.
class WriteDbase final : public WriteFile {
 public:
  WriteDbase(const ObjectReader& options, Context& context)
      : WriteFile(options, context, "write_dbase"), encoding_(data::read_file_format(options, "UTF-8").encoding) {
    if (encoding_.newline() != "\n") options.reject("encoding", "must agree with ASCII");
  }

 private:
  struct Slot {
    char letter;
    std::size_t size;
    int decimals = 0;
  };

  Slot slot_for(const Field& field) const {
    constexpr std::size_t kLongest = 254;
    const Type& type = field.type;
    if (type.kind == Kind::Boolean) return {'L', 1};
    if (type.kind == Kind::Date) return {'D', 8};
    if (type.kind == Kind::Integer) return {'N', 20};
    if (type.kind == Kind::Float) return {'F', 26, 15};
    if (type.is_number() && (type.precision == 0 || type.precision > 250))
      fail("{} needs a precision and a scale", field.name);
    if (type.is_number()) return {'N', static_cast<std::size_t>(type.precision) + 3, type.scale};
    if (!type.holds_bytes()) return {'C', 26};
    return {'C', type.length == 0
                     ? kLongest
                     : std::min<std::size_t>(type.length * (data::is_utf8_name(encoding_.name()) ? 4 : 2), kLongest)};
  }

  void check_fields() override {
    if (fields_.size() > 255) fail("a dBase table has at most 255 fields");
    for (const Field& field : fields_) {
      if (encoded(field.name).size() > 10) fail("the name {} is longer than dBase's 10 bytes", data::shown(field.name));
      slots_.push_back(slot_for(field));
      record_size_ += slots_.back().size;
    }
  }

  std::string encoded(std::string_view text) {
    auto bytes = encoding_.encode(text);
    if (!bytes) fail("{} cannot be written in {}", data::shown(text), encoding_.name());
    return std::move(*bytes);
  }

  std::string header() {
    const Date today{static_cast<std::int32_t>(wall_clock() / kDay)};
    std::string bytes;
    append_as<std::uint8_t>(bytes, 3, today.year() - 1900, today.month(), today.day());
    append_as<std::uint32_t>(bytes, count_);
    append_as<std::uint16_t>(bytes, 33 + 32 * slots_.size(), record_size_);
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const std::size_t start = 32 * (i + 1);
      bytes.resize(start);
      bytes.append(encoded(fields_[i].name)).resize(start + 11);
      append_as<std::uint8_t>(bytes, slots_[i].letter, 0, 0, 0, 0, slots_[i].size, slots_[i].decimals);
    }
    bytes.resize(32 * (slots_.size() + 1));
    return bytes + '\r';
  }

  void begin() override {
    file_ = open_file(add_draft(), O_WRONLY | O_CREAT | O_TRUNC);
    write_all(file_.get(), header(), path_);
    const fs::path note = context_.session.files.add(fs::path(path_).replace_extension(".cpg"));
    write_file(note, encoding_.name());
    sync_path(note);
  }

  void write(const Chunk& chunk) override {
    std::string bytes;
    std::string scratch;
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (++count_ > UINT32_MAX) fail("a dBase table has at most {} rows", UINT32_MAX);
      bytes += ' ';
      for (std::size_t i = 0; i < slots_.size(); ++i) {
        const Cell cell = chunk.cell(row, i);
        const auto [letter, size, decimals] = slots_[i];
        std::string text = cell.null       ? ""
                           : letter == 'L' ? (cell.number != 0 ? "T" : "F")
                                           : encoded(cell_text(cell, fields_[i].type, scratch));
        if (letter == 'D') std::erase(text, '-');
        if (text.size() > size)
          fail("row {}: {} takes more than the {} bytes of {}", count_, data::shown(cell.bytes), size, fields_[i].name);
        const bool number = letter == 'N' || letter == 'F';
        bytes.append(number ? size - text.size() : 0, ' ').append(text).append(number ? 0 : size - text.size(), ' ');
      }
    }
    write_all(file_.get(), bytes, path_);
  }

  void end() override {
    write_all(file_.get(), "\x1A", path_);
    if (::lseek(file_.get(), 0, SEEK_SET) != 0) fail_errno("cannot write {}", path_.native());
    write_all(file_.get(), header(), path_);
    sync_fd(file_.get(), path_);
  }

  data::Encoding encoding_;
  std::vector<Slot> slots_;
  std::size_t record_size_ = 1;
  std::int64_t count_ = 0;
  Fd file_;
};

class WriteRows final : public WriteFile {
 public:
  WriteRows(const ObjectReader& options, Context& context) : WriteFile(options, context, "write_rows") {}

 private:
  void begin() override { file_.emplace(add_draft(), data::compression_of(path_), fields_); }
  void write(const Chunk& chunk) override { file_->write(chunk); }
  void end() override { file_->finish(); }

  std::optional<RowFileWriter> file_;
};

const OperatorKind kWriteExcel(kind_of<WriteExcel>("write_excel", {"sheet", "header"}));
const OperatorKind kWriteDbase(kind_of<WriteDbase>("write_dbase", {"encoding"}));
const OperatorKind kWriteRows(kind_of<WriteRows>("write_rows", {}));

}  // namespace
}  // namespace etl::flow
