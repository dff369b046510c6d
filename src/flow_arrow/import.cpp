#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "expression/arithmetic.hpp"
#include "expression/big_decimal.hpp"
#include "expression/conversion.hpp"
#include "flow_arrow/arrow.hpp"
#include "formats/encoding.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

Type arrow_type(const ArrowSchema& field) {
  static const std::map<std::string_view, Type> kTypes{{"b", kBoolean}, {"l", kInteger},      {"i", kInteger},
                                                       {"g", kFloat},   {"tdD", kDate},       {"ttu", kTime},
                                                       {"u", kText},    {"tsu:", kTimestamp}, {"z", kBinary}};
  const std::string_view format = field.format;
  if (field.dictionary == nullptr && kTypes.contains(format)) return kTypes.at(format);
  const auto figures = split(format.starts_with("d:") ? format.substr(2) : "", ',');
  const auto precision = static_cast<int>(parse_integer(figures[0]).value_or(0));
  const auto scale = static_cast<int>(figures.size() == 2 ? parse_integer(figures[1]).value_or(-1) : -1);
  if (scale >= 0 && scale <= precision && precision > 0 && precision <= 38) return data::decimal_type(precision, scale);
  fail("it declares the Arrow format \"{}\"; use b, i, l, g, d:P,S, tdD, ttu, tsu:, u or z, with no dictionary",
       format);
}

bool bit_at(const void* bits, std::int64_t at) {
  return (static_cast<const std::uint8_t*>(bits)[at / 8] >> at % 8 & 1) != 0;
}

template <typename Item>
Item item_at(const ArrowArray& array, std::int64_t at) {
  Item item;
  std::memcpy(&item, static_cast<const char*>(array.buffers[1]) + at * sizeof item, sizeof item);
  return item;
}

Cell import_decimal(__int128 units, const Type& type, std::string& scratch) {
  if (type.kind == Kind::Decimal && units < data::kPowersOfTen[type.precision] &&
      -units < data::kPowersOfTen[type.precision]) {
    return Cell::of_number(static_cast<std::int64_t>(units));
  }
  return parse_cell(big_of_units(units, type.scale), type, scratch);
}

Cell import_cell(const ArrowArray& array, std::int64_t at, const Type& type, bool narrow, std::string& scratch) {
  switch (type.kind) {
    case Kind::Boolean:
      return Cell::of_number(bit_at(array.buffers[1], at) ? 1 : 0);
    case Kind::Integer:
      return Cell::of_number(narrow ? item_at<std::int32_t>(array, at) : item_at<std::int64_t>(array, at));
    case Kind::Decimal:
    case Kind::WideDecimal:
      return import_decimal(item_at<__int128>(array, at), type, scratch);
    case Kind::Float:
      return real_result(item_at<double>(array, at));
    case Kind::Date:
      return date_result(item_at<std::int32_t>(array, at));
    case Kind::Time:
      if (item_at<std::uint64_t>(array, at) >= data::kMicrosPerDay) throw RowError("the time is not within a day");
      [[fallthrough]];
    case Kind::Timestamp:
      return timestamp_result(item_at<std::int64_t>(array, at));
    default:
      const auto begin = item_at<std::int32_t>(array, at);
      const auto end = item_at<std::int32_t>(array, at + 1);
      if (begin < 0 || end < begin) throw RowError("its offsets go backwards");
      const std::string_view bytes(static_cast<const char*>(array.buffers[2]) + begin, end - begin);
      if (type.kind == Kind::Text && !data::is_valid_utf8(bytes)) throw RowError("the text is not UTF-8");
      return Cell::of_bytes(bytes);
  }
}

}  // namespace

ArrowImport::ArrowImport(const ArrowSchema& schema) {
  if (std::string_view(schema.format) != "+s") fail("it must declare a struct, whose format is \"+s\"");
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
    if (child->name == nullptr || *child->name == '\0') fail("it declares a field without a name");
    fields_.push_back({child->name, arrow_type(*child)});
    formats_.emplace_back(child->format);
  }
}

Chunk ArrowImport::copy(const ArrowArray& rows) const {
  if (rows.n_children != std::ssize(fields_) || rows.length < 0 || rows.length >= kNoRow) {
    fail("it emits {} rows of {} fields, but declared {} fields", rows.length, rows.n_children, fields_.size());
  }
  Chunk chunk{static_cast<std::size_t>(rows.length)};
  std::string scratch;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const ArrowArray& array = *rows.children[i];
    const Field& field = fields_[i];
    if (array.length < rows.offset + rows.length || array.n_buffers != (field.type.kind > Kind::WideDecimal ? 3 : 2)) {
      fail("the array that it emits for {} is too short, or not of the declared type", field.name);
    }
    auto column = std::make_shared<Column>(field.type, chunk.rows);
    const bool narrow = formats_[i] == "i";
    try {
      for (std::int64_t row = 0, at = rows.offset + array.offset; row < rows.length; ++row, ++at) {
        const bool null = array.null_count != 0 && array.buffers[0] != nullptr && !bit_at(array.buffers[0], at);
        column->set(row, null ? Cell{} : import_cell(array, at, field.type, narrow, scratch));
      }
    } catch (const RowError& error) {
      fail("it emits a value that {} cannot hold: {}", field.name, error.what());
    }
    chunk.columns.push_back(std::move(column));
  }
  return chunk;
}

}  // namespace etl::flow
