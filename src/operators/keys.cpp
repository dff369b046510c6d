#include "operators/keys.hpp"

#include <algorithm>
#include <numeric>

namespace etl::flow {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

char* put_key_number(std::uint64_t value, char* out) {
  value = __builtin_bswap64(value);
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

std::uint64_t ordered_real(std::int64_t bits) {
  const auto value = std::bit_cast<std::uint64_t>(std::bit_cast<double>(bits) + 0.0);  // -0 becomes 0
  return (value & kSignBit) != 0 ? ~value : value ^ kSignBit;
}

void invert_key(char* begin, const char* end) {
  for (; begin != end; ++begin) *begin = static_cast<char>(~*begin);
}

// The sign, the count of whole digits, and then the digits that matter.
char* put_key_digits(std::string_view text, char* out) {
  const data::DecimalDigits digits = data::split_decimal(text).value_or(data::DecimalDigits{});
  *out++ = digits.negative ? 0 : 1;
  char* const begin = out;
  *out++ = static_cast<char>(digits.whole.size() >> 8);
  *out++ = static_cast<char>(digits.whole.size());
  out = std::ranges::copy(digits.fraction, std::ranges::copy(digits.whole, out).out).out;
  *out++ = 0;
  if (digits.negative) invert_key(begin, out);
  return out;
}

bool is_low_byte(char byte) { return static_cast<unsigned char>(byte) <= 1; }

// A 0 ends the value, so 0 and 1 within it become 1 1 and 1 2.
char* put_key_bytes(std::string_view bytes, bool escape, char* out) {
  if (escape) {
    for (const char byte : bytes) {
      if (is_low_byte(byte)) *out++ = 1;
      *out++ = is_low_byte(byte) ? static_cast<char>(byte + 1) : byte;
    }
  } else {
    data::copy_bytes(out, bytes);
    out += bytes.size();
  }
  *out = 0;
  return out + 1;
}

struct KeyPart {
  const Column* column;
  Kind kind;
  KeyOrder order;
  bool escape = false;

  char* put(std::size_t row, char* out) const {
    const bool null = column->is_null(row);
    *out++ = static_cast<char>(!null ? 1 : order.nulls_last ? 2 : 0);
    if (null) return out;
    char* const begin = out;
    if (kind > Kind::WideDecimal) {
      out = put_key_bytes(column->bytes(row), escape, out);
    } else if (kind == Kind::WideDecimal) {
      out = put_key_digits(column->bytes(row), out);
    } else {
      const std::uint64_t value =
          kind == Kind::Float ? ordered_real(column->number(row)) : column->number(row) ^ kSignBit;
      return put_key_number(order.descending ? ~value : value, out);
    }
    if (order.descending) invert_key(begin, out);
    return out;
  }
};

}  // namespace

ColumnPtr encode_keys(const Chunk& values, const Schema& fields, std::span<const KeyOrder> orders) {
  constexpr std::size_t kMostOverhead = 9;
  std::vector<KeyPart> parts;
  std::size_t room = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Column& column = *values.columns[i];
    KeyPart& part =
        parts.emplace_back(KeyPart{&column, fields[i].type.kind, i < orders.size() ? orders[i] : KeyOrder{}});
    room += values.rows * kMostOverhead;
    if (!column.holds_bytes()) continue;
    const std::string_view all(column.data(), column.offsets()[values.rows]);
    part.escape = all.find('\0') != std::string_view::npos || all.find('\1') != std::string_view::npos;
    room += all.size() * (part.escape ? 2 : 1);
  }
  auto keys = std::make_shared<Column>(kBinary, values.rows);
  keys->reserve_bytes(room);
  char* const begin = keys->data();
  char* out = begin;
  std::int32_t* const offsets = keys->offsets();
  for (std::size_t row = 0; row < values.rows; ++row) {
    for (const KeyPart& part : parts) out = part.put(row, out);
    offsets[row + 1] = static_cast<std::int32_t>(out - begin);
  }
  return keys;
}

ColumnPtr encode_numbers(const ColumnPtr& numbers, std::size_t rows) {
  return encode_keys({rows, {numbers}}, {{.type = kInteger}});
}

ColumnPtr count_from(std::int64_t first, std::size_t rows) {
  auto numbers = std::make_shared<Column>(kInteger, rows);
  std::iota(numbers->numbers(), numbers->numbers() + rows, first);
  return numbers;
}

}  // namespace etl::flow
