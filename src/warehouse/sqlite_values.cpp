#include "warehouse/sqlite_values.hpp"

#include <algorithm>

namespace etl::data {
namespace {

constexpr std::size_t kValuesAtOnce = 512;

SqliteValue stored_bytes(std::string_view bytes, int storage = SQLITE_TEXT) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
  return {.storage = storage, .size = static_cast<int>(bytes.size()), .bytes = bytes.data()};
}

SqliteValue stored_decimal(std::int64_t scaled, int scale) {
  // Without its trailing zeros the number has at most 15 digits, so the division is correctly rounded.
  for (; scale > 0 && scaled % 10 == 0; --scale) scaled /= 10;
  if (scale == 0) return {.storage = SQLITE_INTEGER, .whole = scaled};
  return {.storage = SQLITE_FLOAT, .real = static_cast<double>(scaled) / static_cast<double>(kPowersOfTen[scale])};
}

// SQLite would read 9007199254740993.00 through a double.
SqliteValue stored_wide_decimal(std::string_view text) {
  const auto digits = split_decimal(text);
  return stored_bytes(digits && digits->fraction.empty() ? text.substr(0, text.find('.')) : text);
}

}  // namespace

SqliteValues::SqliteValues(Schema fields)
    : fields_(std::move(fields)),
      most_rows_(std::max<std::size_t>(kValuesAtOnce / width(), 8)),
      values_(most_rows_ * width()),
      texts_(values_.size()) {}

std::span<const SqliteValue> SqliteValues::spell(const Batch& batch, std::size_t first, std::size_t end) {
  const std::size_t count = std::min(most_rows_, end - first);
  const std::size_t step = width();
  ValueBuffer* text = texts_.data();
  for (std::size_t i = 0; i < step; ++i) {
    const Column& column = batch.columns[i];
    const Type& type = fields_[i].type;
    // A NULL holds 0 or no bytes, and spelling that costs less than a mispredicted branch.
    const auto each = [&](auto stored) {
      SqliteValue* value = &values_[i];
      for (std::size_t row = first; row < first + count; ++row, value += step) {
        *value = stored(row);
        value->storage *= static_cast<int>(!column.is_null(row));
      }
    };
    switch (type.kind) {
      case Kind::Boolean:
      case Kind::Integer:
        each([&](std::size_t row) { return SqliteValue{.storage = SQLITE_INTEGER, .whole = column.number(row)}; });
        break;
      case Kind::Decimal:
        each([&](std::size_t row) { return stored_decimal(column.number(row), type.scale); });
        break;
      case Kind::Float:
        each([&](std::size_t row) { return SqliteValue{.storage = SQLITE_FLOAT, .real = column.real(row)}; });
        break;
      case Kind::Date:
      case Kind::Time:
      case Kind::Timestamp:
        each([&](std::size_t row) { return stored_bytes(format_number(type, column.number(row), *text++)); });
        break;
      case Kind::WideDecimal:
        each([&](std::size_t row) { return stored_wide_decimal(column.bytes(row)); });
        break;
      default:
        each([&, storage = type.kind == Kind::Binary ? SQLITE_BLOB : SQLITE_TEXT](std::size_t row) {
          return stored_bytes(column.bytes(row), storage);
        });
    }
  }
  return std::span(values_).first(count * step);
}

}  // namespace etl::data
