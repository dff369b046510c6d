#include "expression/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "expression/faults.hpp"
#include "expression/unicode.hpp"
#include "rows/values.hpp"

namespace etl::flow {
namespace {

using Compiled = std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)>;
constexpr std::uint32_t kMostGroups = 255;

PCRE2_SPTR regex_units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.begin()); }

std::string regex_message(int code) {
  std::array<char, 256> text{};
  pcre2_get_error_message(code, reinterpret_cast<PCRE2_UCHAR*>(text.data()), text.size());
  return text.data();
}

Compiled compile_regex(std::string_view pattern, std::uint32_t options) {
  options |= PCRE2_NEVER_BACKSLASH_C;  // which matches part of a character
  int code = 0;
  PCRE2_SIZE place = 0;
  Compiled compiled(pcre2_compile(regex_units(pattern), pattern.size(), PCRE2_UTF | options, &code, &place, nullptr),
                    pcre2_code_free);
  if (!compiled)
    fail("{} is not a regular expression: {} at byte {}", data::shown(pattern), regex_message(code), place);
  pcre2_jit_compile(compiled.get(), PCRE2_JIT_COMPLETE);
  return compiled;
}

struct MatchMemory {
  MatchMemory() { pcre2_jit_stack_assign(context.get(), nullptr, stack.get()); }

  std::string_view checked;  // the last text that was found to be UTF-8
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> found{
      pcre2_match_data_create(kMostGroups + 1, nullptr), pcre2_match_data_free};
  std::unique_ptr<pcre2_jit_stack, decltype(&pcre2_jit_stack_free)> stack{
      pcre2_jit_stack_create(std::size_t{32} << 10, std::size_t{32} << 20, nullptr), pcre2_jit_stack_free};
  std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context{pcre2_match_context_create(nullptr),
                                                                                    pcre2_match_context_free};
};

MatchMemory& match_memory() {
  thread_local MatchMemory memory;
  return memory;
}

bool run_match(const Compiled& code, std::string_view text, std::size_t from) {
  MatchMemory& memory = match_memory();
  // A search that goes on in the same text need not check all the rest of it again.
  const bool checked = from > 0 && text.begin() == memory.checked.begin() && text.end() == memory.checked.end() &&
                       (from == text.size() || (text[from] & 0xC0) != 0x80);
  const int status = pcre2_match(code.get(), regex_units(text), text.size(), from, checked ? PCRE2_NO_UTF_CHECK : 0,
                                 memory.found.get(), memory.context.get());
  if (from == 0) memory.checked = status < PCRE2_ERROR_NOMATCH ? std::string_view() : text;
  if (status < PCRE2_ERROR_NOMATCH) throw RowError("the regular expression gave up: " + regex_message(status), "regex");
  return status >= 0;
}

bool copy_groups(std::string_view text, std::size_t count, Regex::Groups& groups) {
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match_memory().found.get());
  if (text.empty()) text = "";
  groups.assign(count + 1, {});
  for (std::size_t i = 0; i <= count; ++i) {
    if (bounds[2 * i] <= bounds[2 * i + 1] && bounds[2 * i] != PCRE2_UNSET) {
      groups[i] = text.substr(bounds[2 * i], bounds[2 * i + 1] - bounds[2 * i]);
    }
  }
  return true;
}

}  // namespace

// Anchors given at match time would bypass the machine code, so the pattern is compiled both ways.
struct Regex::Code {
  Compiled anywhere;
  Compiled whole;
  std::uint32_t groups = 0;
};

Regex::Regex(std::string_view pattern) {
  Code code{compile_regex(pattern, 0), compile_regex(pattern, PCRE2_ANCHORED | PCRE2_ENDANCHORED)};
  pcre2_pattern_info(code.anywhere.get(), PCRE2_INFO_CAPTURECOUNT, &code.groups);
  if (code.groups > kMostGroups) fail("{} has more groups than the limit of {}", data::shown(pattern), kMostGroups);
  code_ = std::make_shared<const Code>(std::move(code));
}

std::size_t Regex::groups() const { return code_->groups; }
bool Regex::found_in(std::string_view text) const { return run_match(code_->anywhere, text, 0); }
bool Regex::matches_whole(std::string_view text) const { return run_match(code_->whole, text, 0); }

bool Regex::search(std::string_view text, Groups& groups, std::size_t from) const {
  return from <= text.size() && run_match(code_->anywhere, text, from) && copy_groups(text, code_->groups, groups);
}

bool Regex::match_whole(std::string_view text, Groups& groups) const {
  return matches_whole(text) && copy_groups(text, code_->groups, groups);
}

std::string Regex::replace(std::string_view text, std::string_view replacement, bool all) const {
  const std::uint32_t options =
      PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY | (all ? PCRE2_SUBSTITUTE_GLOBAL : 0);
  MatchMemory& memory = match_memory();
  std::string result(text.size() + replacement.size() + 1, '\0');
  while (true) {
    PCRE2_SIZE size = result.size();
    const int status = pcre2_substitute(code_->anywhere.get(), regex_units(text), text.size(), 0, options,
                                        memory.found.get(), memory.context.get(), regex_units(replacement),
                                        replacement.size(), reinterpret_cast<PCRE2_UCHAR*>(result.data()), &size);
    if (status < 0 && (status != PCRE2_ERROR_NOMEMORY || size > kMaxValueBytes)) {
      throw RowError("cannot replace by the regular expression: " + regex_message(status), "regex");
    }
    result.resize(size);
    if (status >= 0) return result;
  }
}

std::string Regex::quote(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x80 && std::isalnum(c) == 0) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace etl::flow
