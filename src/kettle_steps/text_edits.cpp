#include "kettle_steps/text_edits.hpp"

#include <utf8proc.h>

#include <charconv>

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

using Edit = std::u32string (*)(const std::u32string&);

constexpr std::array<std::pair<char32_t, std::u32string_view>, 5> kEntities{
    {{'&', U"&amp;"}, {'<', U"&lt;"}, {'>', U"&gt;"}, {'"', U"&quot;"}, {'\'', U"&apos;"}}};

std::u32string capitalised(const std::u32string& text) {
  std::u32string result;
  bool starts_word = true;
  for (const char32_t c : text) {
    const auto point = static_cast<utf8proc_int32_t>(c);
    result += static_cast<char32_t>(starts_word ? utf8proc_toupper(point) : utf8proc_tolower(point));
    const utf8proc_category_t category = utf8proc_category(point);
    starts_word = (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_LO) &&
                  category != UTF8PROC_CATEGORY_ND && c != '_';
  }
  return result;
}

std::u32string xml_escaped(const std::u32string& text) {
  std::u32string result;
  for (const char32_t c : text) {
    const auto* entity = std::ranges::find(kEntities, c, [](const auto& each) { return each.first; });
    if (entity != kEntities.end()) {
      result += entity->second;
    } else {
      result += c < 0x80 ? std::u32string(1, c) : code_points(fmt::format("&#{};", static_cast<std::uint32_t>(c)));
    }
  }
  return result;
}

// The character that an entity stands for, or 0.
char32_t entity_character(std::u32string_view entity) {
  for (const auto& [c, name] : kEntities) {
    if (entity == name) return c;
  }
  const std::string text = to_lower(utf8_text(entity));
  if (!text.starts_with("&#")) return 0;
  const bool hex = text.starts_with("&#x");
  utf8proc_int32_t point = 0;
  const char* end = std::from_chars(text.data() + (hex ? 3 : 2), &text.back(), point, hex ? 16 : 10).ptr;
  return end == &text.back() && point > 0 && utf8proc_codepoint_valid(point) ? point : 0;
}

std::u32string xml_unescaped(const std::u32string& text) {
  constexpr std::size_t kLongestEntity = 12;
  std::u32string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::u32string_view rest = std::u32string_view(text).substr(at, kLongestEntity);
    const std::size_t end = text[at] == '&' ? rest.find(';') : std::u32string::npos;
    const char32_t c = end == std::u32string::npos ? 0 : entity_character(rest.substr(0, end + 1));
    result += c == 0 ? text[at] : c;
    if (c != 0) at += end;
  }
  return result;
}

// kDigits is 2 for the low byte of each character, and 4 for UTF-16.
template <int kDigits>
std::u32string in_hex(const std::u32string& text) {
  std::string hex;
  for (const char32_t c : text) {
    if (c > 0xFFFF) throw flow::RowError("a character beyond U+FFFF has no single code");
    hex += fmt::format("{:0{}X}", c & (kDigits == 2 ? 0xFFU : 0xFFFFU), kDigits);
  }
  return code_points(hex);
}

template <std::size_t kDigits>
std::u32string from_hex(const std::u32string& text) {
  const std::string hex = std::string((kDigits - text.size() % kDigits) % kDigits, '0') + utf8_text(text);
  std::u32string result;
  for (std::size_t at = 0; at < hex.size(); at += kDigits) {
    std::uint16_t unit = 0;
    const char* end = hex.data() + std::min(at + kDigits, hex.size());
    if (std::from_chars(hex.data() + at, end, unit, 16).ptr != end || !utf8proc_codepoint_valid(unit))
      throw flow::RowError(data::shown(hex) + " is not text in hexadecimal");
    result += static_cast<char32_t>(unit);
  }
  return result;
}

flow::Binder editing(Edit edit) {
  return [edit](flow::Call& call) {
    call.expect({flow::kText});
    return flow::row_by_row(flow::kText, [edit](flow::Cells cells, std::string& scratch) {
      return Cell::of_bytes(scratch = utf8_text(edit(code_points(cells[0].bytes))));
    });
  };
}

const flow::FunctionSet kEdits("kettle", {{"kettle_init_cap", editing(capitalised)},
                                          {"kettle_escape_xml", editing(xml_escaped)},
                                          {"kettle_unescape_xml", editing(xml_unescaped)},
                                          {"kettle_bytes_to_hex", editing(in_hex<2>)},
                                          {"kettle_chars_to_hex", editing(in_hex<4>)},
                                          {"kettle_hex_to_bytes", editing(from_hex<2>)},
                                          {"kettle_hex_to_chars", editing(from_hex<4>)}});

struct NamedEdit {
  std::string_view calculation;
  std::string_view operation;
  std::string_view expression;
};

constexpr auto kNamedEdits = std::to_array<NamedEdit>({
    {"UPPER_CASE", "upper", "upper(replace({}, 'ß', 'SS'))"},
    {"LOWER_CASE", "lower", "lower({})"},
    {"INIT_CAP", "", "kettle_init_cap({})"},
    {"MASK_XML", "escapexml", "kettle_escape_xml({})"},
    {"UNESCAPE_XML", "unescapexml", "kettle_unescape_xml({})"},
    {"USE_CDATA", "cdata", "('<![CDATA[' || {} || ']]>')"},
    {"ESCAPE_SQL", "escapesql", "replace({}, '''', '''''')"},
    {"REMOVE_CR", "cr", "replace({}, '\r', '')"},
    {"REMOVE_LF", "lf", "replace({}, '\n', '')"},
    {"REMOVE_CRLF", "crlf", "translate({}, '\r\n', '')"},
    {"REMOVE_TAB", "tab", "replace({}, '\t', '')"},
    {"", "espace", "replace({}, ' ', '')"},
    {"GET_ONLY_DIGITS", "digits_only", "regexp_replace({}, '\\P{{Nd}}+', '')"},
    {"REMOVE_DIGITS", "remove_digits", "regexp_replace({}, '\\p{{Nd}}+', '')"},
    {"BYTE_TO_HEX_ENCODE", "", "kettle_bytes_to_hex({})"},
    {"CHAR_TO_HEX_ENCODE", "", "kettle_chars_to_hex({})"},
    {"HEX_TO_BYTE_DECODE", "", "kettle_hex_to_bytes({})"},
    {"HEX_TO_CHAR_DECODE", "", "kettle_hex_to_chars({})"},
    {"SOUNDEX", "", "kettle_soundex({})"},
    {"REFINED_SOUNDEX", "", "kettle_refined_soundex({})"},
});

}  // namespace

std::u32string code_points(std::string_view utf8) {
  std::u32string points;
  while (!utf8.empty()) {
    utf8proc_int32_t point = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()), std::ssize(utf8), &point);
    if (size <= 0) throw flow::RowError("the text is not UTF-8", "encoding");
    points += static_cast<char32_t>(point);
    utf8.remove_prefix(size);
  }
  return points;
}

std::string utf8_text(std::u32string_view points) {
  std::string text;
  std::array<utf8proc_uint8_t, 4> bytes{};
  for (const char32_t point : points)
    text.append(reinterpret_cast<const char*>(bytes.data()),
                utf8proc_encode_char(static_cast<utf8proc_int32_t>(point), bytes.data()));
  return text;
}

std::string edited_text(std::string_view code, const std::string& text) {
  for (const NamedEdit& edit : kNamedEdits) {
    if (!code.empty() && (same_name(code, edit.calculation) || same_name(code, edit.operation)))
      return fmt::format(fmt::runtime(edit.expression), text);
  }
  return {};
}

}  // namespace etl::kettle
