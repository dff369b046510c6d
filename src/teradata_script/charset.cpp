#include "teradata_script/charset.hpp"

#include <algorithm>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "rows/values.hpp"

namespace etl::data {

std::optional<std::string> encoding_of_charset(std::string_view charset) {
  constexpr std::array<std::pair<std::string_view, const char*>, 13> kCharsets{{{"ASCII", ""},
                                                                                {"UTF8", "utf-8"},
                                                                                {"UTF-8", "utf-8"},
                                                                                {"SCHGB2312_1T0", "gbk"},
                                                                                {"SCHINESE9360_6R0", "gbk"},
                                                                                {"TCHBIG5_1R0", "big5"},
                                                                                {"TCHINESE9500_8R0", "cp950"},
                                                                                {"KANJISJIS_0S", "cp932"},
                                                                                {"KANJIEUC_0U", "euc-jp"},
                                                                                {"HANGULKSC5601_2R4", "euc-kr"},
                                                                                {"LATIN1_0A", "iso-8859-1"},
                                                                                {"LATIN9_0A", "iso-8859-15"},
                                                                                {"LATIN1252_0A", "cp1252"}}};
  for (const auto& [name, encoding] : kCharsets) {
    if (name == to_upper(charset)) return encoding;
  }
  return std::nullopt;
}

void take_charset(ScriptReader& in) {
  const std::string name = in.path();
  if (!encoding_of_charset(name)) in.unsupported("the character set " + shown(name));
}

std::string declared_encoding(std::string_view bytes) {
  const std::string script = saved_text(bytes, "the script");
  for (std::string_view line : split(script, '\n')) {
    line = trim(line);
    std::string text = to_upper(line.substr(line.starts_with('.') ? 1 : 0, 80));
    std::ranges::replace_if(text, [](char c) { return c == '\'' || c == '"' || c == ';'; }, ' ');
    std::vector<std::string_view> words = split_words(text);
    if (!words.empty() && words[0] == "SET") words.erase(words.begin());
    if (words.size() >= 3 && words[0] == "SESSION" && words[1] == "CHARSET")
      return encoding_of_charset(words[2]).value_or("");
  }
  return {};
}

std::string decode_script(std::string_view bytes, const std::string& encoding) {
  return decode_saved_text(bytes, encoding, "the script", R"(set "encoding" in etc/etl.json to the one it is in)");
}

}  // namespace etl::data
