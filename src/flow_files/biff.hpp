#pragma once

#include <cstdint>

// The kinds of record in a workbook of Excel 97 to 2003.
namespace etl::flow::biff {

enum Record : std::uint16_t {
  Formula = 0x0006,
  End = 0x000A,
  DateMode = 0x0022,
  Password = 0x002F,
  Font = 0x0031,
  Continue = 0x003C,
  BookWindow = 0x003D,
  CodePage = 0x0042,
  ColumnInfo = 0x007D,
  Sheet = 0x0085,
  ShortNumbers = 0x00BD,
  RichLabel = 0x00D6,
  Style = 0x00E0,
  SharedTexts = 0x00FC,
  SharedLabel = 0x00FD,
  Dimensions = 0x0200,
  Number = 0x0203,
  Label = 0x0204,
  BooleanOrError = 0x0205,
  FormulaText = 0x0207,
  SheetWindow = 0x023E,
  ShortNumber = 0x027E,
  NamedStyle = 0x0293,
  Format = 0x041E,
  Begin = 0x0809
};

inline constexpr std::uint16_t kVersion = 0x0600;

}  // namespace etl::flow::biff
