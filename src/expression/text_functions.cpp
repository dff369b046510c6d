// Positions and lengths count characters, from 1.

#include <md5.h>
#include <sha2.h>

#include <algorithm>

#include "expression/function.hpp"
#include "expression/unicode.hpp"

namespace etl::flow {
namespace {

using TextWork = Cell (*)(Cells, std::string&);
constexpr std::size_t kNowhere = std::string_view::npos;

// The last `optional` arguments may be missing.
template <TextWork kWork>
Binder plain(const Type& result, const std::vector<Type>& arguments, std::size_t optional = 0) {
  return [=](Call& call) {
    call.expect(arguments.size() - optional, arguments.size());
    for (std::size_t i = 0; i < call.size(); ++i) call.require(i, arguments[i]);
    return row_by_row(result, [](Cells cells, std::string& scratch) { return kWork(cells, scratch); });
  };
}

Cell truth(bool value) { return Cell::of_number(value ? 1 : 0); }
std::int64_t length_of(std::string_view text) { return static_cast<std::int64_t>(data::count_characters(text)); }
std::size_t as_count(std::int64_t number) { return std::max<std::int64_t>(number, 0); }

void check_size(__int128 bytes) {
  if (bytes > kMaxValueBytes) throw RowError("the result is longer than the limit of 64 MiB", "length");
}

Cell upper(Cells cells, std::string& scratch) { return Cell::of_bytes(upper_case(cells[0].bytes, scratch)); }
Cell lower(Cells cells, std::string& scratch) { return Cell::of_bytes(lower_case(cells[0].bytes, scratch)); }
Cell length(Cells cells, std::string& /*scratch*/) { return Cell::of_number(length_of(cells[0].bytes)); }
Cell byte_length(Cells cells, std::string& /*scratch*/) { return Cell::of_number(std::ssize(cells[0].bytes)); }
Cell starts(Cells cells, std::string& /*scratch*/) { return truth(cells[0].bytes.starts_with(cells[1].bytes)); }
Cell ends(Cells cells, std::string& /*scratch*/) { return truth(cells[0].bytes.ends_with(cells[1].bytes)); }
Cell holds(Cells cells, std::string& /*scratch*/) { return truth(cells[0].bytes.find(cells[1].bytes) != kNowhere); }

template <bool kLeft, bool kRight>
Cell trimmed(Cells cells, std::string& /*scratch*/) {
  std::string_view text = cells[0].bytes;
  const std::string_view unwanted = cells.size() > 1 ? cells[1].bytes : " \t\r\n";
  while (kLeft && !text.empty() && unwanted.find(characters(text, 0, 1)) != kNowhere) text = characters(text, 1);
  while (kRight && !text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xC0) == 0x80) --last;
    if (unwanted.find(text.substr(last)) == kNowhere) break;
    text = text.substr(0, last);
  }
  return Cell::of_bytes(text);
}

// A negative start counts from the end.
Cell part(Cells cells, std::string& /*scratch*/) {
  const std::int64_t start = cells[1].number;
  const std::size_t skip = as_count(start < 0 ? length_of(cells[0].bytes) + start : start - 1);
  return Cell::of_bytes(characters(cells[0].bytes, skip, cells.size() > 2 ? as_count(cells[2].number) : kNowhere));
}

Cell left_part(Cells cells, std::string& /*scratch*/) {
  return Cell::of_bytes(characters(cells[0].bytes, 0, as_count(cells[1].number)));
}

Cell right_part(Cells cells, std::string& /*scratch*/) {
  const auto wanted = static_cast<std::int64_t>(as_count(cells[1].number));
  return Cell::of_bytes(characters(cells[0].bytes, as_count(length_of(cells[0].bytes) - wanted)));
}

// A longer text is left whole.
template <bool kInFront>
Cell padded(Cells cells, std::string& scratch) {
  const std::string_view fill = cells.size() > 2 ? cells[2].bytes : " ";
  std::int64_t missing = static_cast<std::int64_t>(as_count(cells[1].number)) - length_of(cells[0].bytes);
  if (fill.empty() || missing <= 0) return cells[0];
  check_size(missing);
  scratch = kInFront ? std::string_view() : cells[0].bytes;
  for (const std::int64_t step = length_of(fill); missing > 0; missing -= step) scratch += characters(fill, 0, missing);
  return Cell::of_bytes(kInFront ? scratch += cells[0].bytes : scratch);
}

Cell replaced(Cells cells, std::string& scratch) {
  std::string_view text = cells[0].bytes;
  const std::string_view old = cells[1].bytes;
  scratch.clear();
  for (std::size_t at = 0; !old.empty() && (at = text.find(old)) != kNowhere; text.remove_prefix(at + old.size())) {
    check_size(scratch.append(text.substr(0, at)).append(cells[2].bytes).size());
  }
  return Cell::of_bytes(scratch += text);
}

Cell place_of(Cells cells, std::string& /*scratch*/) {
  const std::size_t at = cells[0].bytes.find(cells[1].bytes);
  return Cell::of_number(at == kNowhere ? 0 : length_of(cells[0].bytes.substr(0, at)) + 1);
}

Cell piece(Cells cells, std::string& /*scratch*/) {
  std::string_view text = cells[0].bytes;
  const std::string_view delimiter = cells[1].bytes;
  if (delimiter.empty() || cells[2].number < 1) throw RowError("needs a delimiter, and a number from 1");
  for (std::int64_t number = 1; number < cells[2].number; ++number) {
    const std::size_t at = text.find(delimiter);
    if (at == kNowhere) return {};
    text.remove_prefix(at + delimiter.size());
  }
  return Cell::of_bytes(text.substr(0, text.find(delimiter)));
}

Cell repeat(Cells cells, std::string& scratch) {
  const std::size_t count = cells[0].bytes.empty() ? 0 : as_count(cells[1].number);
  check_size(static_cast<__int128>(count) * cells[0].bytes.size());
  scratch.clear();
  for (std::size_t i = 0; i < count; ++i) scratch += cells[0].bytes;
  return Cell::of_bytes(scratch);
}

// Each character of the second becomes the one at its place in the third, or nothing.
Cell translate(Cells cells, std::string& scratch) {
  scratch.clear();
  for (std::string_view text = cells[0].bytes; !text.empty(); text = characters(text, 1)) {
    const std::string_view character = characters(text, 0, 1);
    const std::size_t at = cells[1].bytes.find(character);
    scratch += at == kNowhere ? character : characters(cells[2].bytes, length_of(cells[1].bytes.substr(0, at)), 1);
  }
  return Cell::of_bytes(scratch);
}

template <char* (*kDigest)(const std::uint8_t*, std::size_t, char*)>
Cell digest(Cells cells, std::string& scratch) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> text;
  const std::string_view bytes = cells[0].bytes;
  return Cell::of_bytes(scratch =
                            kDigest(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), text.data()));
}

// Any type is taken in its standard text. `separated` has the separator first.
Binder joining(Nulls nulls, bool separated) {
  return [=](Call& call) {
    call.expect(separated ? 2 : 1, SIZE_MAX);
    for (std::size_t i = 0; i < call.size(); ++i) call.cast(i, kText);
    const auto join_cells = [separated](Cells cells, std::string& scratch) {
      scratch.clear();
      std::string_view separator;
      for (const Cell& cell : cells.subspan(separated ? 1 : 0)) {
        if (cell.null) continue;
        check_size(scratch.append(separator).append(cell.bytes).size());
        if (separated) separator = cells[0].bytes;
      }
      return Cell::of_bytes(scratch);
    };
    return row_by_row(kText, join_cells, nulls);
  };
}

const FunctionSet kTextFunctions("", {{"||", joining(Nulls::Propagate, false)},
                                      {"concat", joining(Nulls::Pass, false)},
                                      {"concat_ws", joining(Nulls::Pass, true)},
                                      {"upper", plain<upper>(kText, {kText})},
                                      {"lower", plain<lower>(kText, {kText})},
                                      {"length", plain<length>(kInteger, {kText})},
                                      {"byte_length", plain<byte_length>(kInteger, {kText})},
                                      {"starts_with", plain<starts>(kBoolean, {kText, kText})},
                                      {"ends_with", plain<ends>(kBoolean, {kText, kText})},
                                      {"contains", plain<holds>(kBoolean, {kText, kText})},
                                      {"trim", plain<trimmed<true, true>>(kText, {kText, kText}, 1)},
                                      {"ltrim", plain<trimmed<true, false>>(kText, {kText, kText}, 1)},
                                      {"rtrim", plain<trimmed<false, true>>(kText, {kText, kText}, 1)},
                                      {"substr", plain<part>(kText, {kText, kInteger, kInteger}, 1)},
                                      {"left", plain<left_part>(kText, {kText, kInteger})},
                                      {"right", plain<right_part>(kText, {kText, kInteger})},
                                      {"lpad", plain<padded<true>>(kText, {kText, kInteger, kText}, 1)},
                                      {"rpad", plain<padded<false>>(kText, {kText, kInteger, kText}, 1)},
                                      {"replace", plain<replaced>(kText, {kText, kText, kText})},
                                      {"instr", plain<place_of>(kInteger, {kText, kText})},
                                      {"split_part", plain<piece>(kText, {kText, kText, kInteger})},
                                      {"repeat", plain<repeat>(kText, {kText, kInteger})},
                                      {"translate", plain<translate>(kText, {kText, kText, kText})},
                                      {"md5", plain<digest<MD5Data>>(kText, {kText})},
                                      {"sha256", plain<digest<SHA256Data>>(kText, {kText})}});

}  // namespace
}  // namespace etl::flow
