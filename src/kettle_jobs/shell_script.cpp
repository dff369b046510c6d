#include "kettle_jobs/shell_script.hpp"

#include <algorithm>
#include <cctype>
#include <deque>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl::kettle {
namespace {

class ScriptExpander {
 public:
  ScriptExpander(std::string_view script, const Variables& variables, std::map<std::string, std::string>& environment)
      : rest_(script), variables_(variables), environment_(environment) {}

  std::string expand() {
    while (!rest_.empty()) {
      if (const std::optional<std::string> value = take_variable()) {
        script_ += reference_to(*value, open_.ends_with('\'') ? "'\"" : "");
      } else {
        copy_syntax();
      }
    }
    return script_;
  }

 private:
  struct HereDocument {
    std::string end;
    bool literal;
  };

  void copy(std::size_t size) {
    script_ += rest_.substr(0, size);
    rest_.remove_prefix(std::min(size, rest_.size()));
  }

  std::optional<std::string> take_variable() {
    const std::string_view close = rest_.starts_with("${") ? "}" : rest_.starts_with("$[") ? "]" : "%%";
    const std::size_t end = close != "%%" || rest_.starts_with("%%") ? rest_.find(close, 2) : std::string_view::npos;
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view written = rest_.substr(0, end + close.size());
    if (close != "]" && !variables_.find(rest_.substr(2, end - 2))) return std::nullopt;
    std::string value = variables_.expand(written);
    if (value == written) return std::nullopt;
    rest_.remove_prefix(written.size());
    return value;
  }

  // Outside quotes a value is still split into words, as the script's author expects.
  std::string reference_to(const std::string& value, std::string_view before) {
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || std::string_view("_-./:,@+").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (std::ranges::all_of(value, is_plain)) return value;
    const std::string name = fmt::format("ETL_VALUE_{}", environment_.size() + 1);
    environment_[name] = value;
    return fmt::format("{}${{{}}}{}", before, name, std::string(before.rbegin(), before.rend()));
  }

  void copy_syntax() {
    const char c = rest_[0];
    const char inside = open_.empty() ? '(' : open_.back();
    const bool quoted = inside == '\'' || inside == '"';
    if (c == (inside == '(' ? ')' : inside) && !open_.empty()) {
      open_.pop_back();
    } else if (inside == '\'') {
      return copy(1);
    } else if (c == '\\') {
      return copy(2);
    } else if (c == '`' || (!quoted && (c == '\'' || c == '"')) || (c == '(' && (!quoted || script_.ends_with('$')))) {
      open_ += c;
    } else if (!quoted && c == '#' && (script_.empty() || trim(script_.substr(script_.size() - 1)).empty())) {
      return copy(rest_.find('\n'));
    } else if (!quoted && rest_.starts_with("<<") && !open_.ends_with("((")) {
      return copy_redirection();
    } else if (!quoted && c == '\n') {
      for (copy(1); !documents_.empty(); documents_.pop_front()) copy_document(documents_.front());
      return;
    }
    copy(1);
  }

  void copy_redirection() {
    if (rest_.starts_with("<<<")) return copy(3);
    copy(rest_.find_first_not_of("- \t", 2));
    std::string end(rest_.substr(0, rest_.find_first_of(" \t\n;|&<>)")));
    copy(end.size());
    const bool literal = std::erase_if(end, [](char c) { return c == '\'' || c == '"' || c == '\\'; }) > 0;
    documents_.push_back({std::move(end), literal});
  }

  void copy_document(const HereDocument& document) {
    while (!rest_.empty()) {
      if (trim(rest_.substr(0, rest_.find('\n'))) == document.end)
        return copy(std::min(rest_.find('\n'), rest_.size()) + 1);
      const std::size_t start = script_.size();
      while (!rest_.empty() && rest_[0] != '\n') {
        const std::optional<std::string> value = take_variable();
        if (value) script_ += document.literal ? *value : reference_to(*value, {});
        if (!value) copy(1);
      }
      for (const std::string_view line : split(std::string_view(script_).substr(start), '\n')) {
        if (trim(line) == document.end) fail("a variable's value would end the here-document {}", document.end);
      }
      copy(1);
    }
  }

  std::string_view rest_;
  const Variables& variables_;
  std::map<std::string, std::string>& environment_;
  std::string script_;
  std::string open_;  // quotes and parentheses, the innermost last
  std::deque<HereDocument> documents_;
};

}  // namespace

std::string expand_shell_script(std::string_view script, const Variables& variables,
                                std::map<std::string, std::string>& environment) {
  return ScriptExpander(script, variables, environment).expand();
}

}  // namespace etl::kettle
