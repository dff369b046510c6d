#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "flow_files/document.hpp"

namespace etl::flow {

class ZipArchive;

inline constexpr std::size_t kMaxSheetColumns = 16'384;
inline constexpr std::int64_t kMaxSheetRows = 1'048'576;

struct SheetCell {
  // A Moment is a number shown as a date or a time.
  enum class Kind : std::uint8_t { Empty, Text, Number, Boolean, Moment, Error };

  Kind kind = Kind::Empty;
  std::string text;         // of Text; for Error, what is wrong
  double number = 0;        // of Number, Boolean and Moment
  std::int64_t micros = 0;  // of a Moment, since 1970; a time alone falls on the day before the calendar's first

  bool is_time_alone() const { return number >= 0 && number < 1; }
  void set_text(Kind text_kind, std::string_view value) {
    kind = text_kind;
    text = value;
  }
};

struct SheetRow {
  std::int64_t number = 0;  // from 1
  std::vector<SheetCell> cells;

  void clear();
  // Makes room for it.
  SheetCell& cell(std::size_t column);
};

// The values of a spreadsheet. A formula gives the result that was saved with it.
class Workbook {
 public:
  virtual ~Workbook() = default;

  const std::vector<std::string>& sheets() const { return sheets_; }
  virtual void open_sheet(std::size_t index) = 0;
  // Null at the end of the sheet. Rows that were never used may be passed over.
  virtual const SheetRow* next() = 0;

 protected:
  std::vector<std::string> sheets_;
};

// Tells xlsx, xls and ods by their content.
std::unique_ptr<Workbook> open_workbook(const Document& document);
std::unique_ptr<Workbook> open_xlsx(const ZipArchive& archive, const std::string& name);
std::unique_ptr<Workbook> open_ods(const ZipArchive& archive, const std::string& name);
std::unique_ptr<Workbook> open_xls(std::string_view file, const std::string& name);

// What both of Excel's formats know of numbers: which styles show them as dates, and from when days are counted.
struct NumberStyles {
  bool from_1904 = false;
  std::map<int, bool> own_formats;  // whether each shows a date
  std::vector<int> style_formats;

  void add_format(int id, std::string_view code);
  void set_number(SheetCell& cell, double number, std::size_t style) const;
};

// From an ISO date, timestamp or time; anything else stays text.
void set_iso_moment(SheetCell& cell, std::string_view text);
// "A" for 0.
std::string column_letters(std::size_t column);
// As Excel counts in its 1900 system; only right from March 1900 on.
double to_serial(std::int64_t micros);

}  // namespace etl::flow
