#include "base/json.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "base/error.hpp"
#include "base/saved_text.hpp"

namespace etl {
namespace {

constexpr std::size_t kMaxNesting = 64;
// Each takes many times its size in memory.
constexpr std::size_t kMostValues = 5'000'000;

// The library would keep the last of two equal keys, which hides a typing mistake.
class StrictBuilder : public nlohmann::detail::json_sax_dom_parser<Json> {
 public:
  StrictBuilder(Json& root, const std::string& origin) : json_sax_dom_parser(root), origin_(origin) {}

  bool null() { return count() && json_sax_dom_parser::null(); }
  bool boolean(bool value) { return count() && json_sax_dom_parser::boolean(value); }
  bool number_integer(std::int64_t value) { return count() && json_sax_dom_parser::number_integer(value); }
  bool number_unsigned(std::uint64_t value) { return count() && json_sax_dom_parser::number_unsigned(value); }
  bool number_float(double value, const std::string& text) {
    return count() && json_sax_dom_parser::number_float(value, text);
  }
  bool string(std::string& value) { return count() && json_sax_dom_parser::string(value); }
  bool start_object(std::size_t size) { return enter() && json_sax_dom_parser::start_object(size); }
  bool start_array(std::size_t size) { return enter() && json_sax_dom_parser::start_array(size); }
  bool end_object() { return leave() && json_sax_dom_parser::end_object(); }
  bool end_array() { return leave() && json_sax_dom_parser::end_array(); }
  bool key(std::string& name) {
    if (!keys_.back().insert(name).second) fail("{}: the key \"{}\" is given twice in one object", origin_, name);
    return json_sax_dom_parser::key(name);
  }

 private:
  bool count() {
    if (++values_ > kMostValues) fail("{}: more values than the limit of {}", origin_, kMostValues);
    return true;
  }
  bool enter() {
    if (keys_.size() == kMaxNesting) fail("{}: nested deeper than {} levels", origin_, kMaxNesting);
    keys_.emplace_back();
    return count();
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  const std::string& origin_;
  std::size_t values_ = 0;
  std::vector<std::set<std::string>> keys_;
};

std::string_view likely_fix(std::string_view text, std::string_view message) {
  const auto says = [&](std::string_view part) { return message.find(part) != std::string_view::npos; };
  if (says("UTF-8") || text.substr(0, 4).find('\0') != std::string_view::npos) return " (save the file as UTF-8)";
  if (says("unexpected '}'") || says("unexpected ']'")) return " (is there a comma after the last item?)";
  if (says("after backslash")) return " (write a backslash as \\\\)";
  return "";
}

// A curly quote that was meant to close a text trips the parser only later in its line.
void blame_lookalike(std::string_view text, std::size_t bytes_read, const std::string& origin) {
  const std::size_t at = std::clamp<std::size_t>(bytes_read, 1, text.size() + 1) - 1;
  const std::string_view before = text.substr(0, at);
  const Lookalike* found = find_lookalike(text.substr(at, 3));
  if (found == nullptr && before.find("\u201D", before.rfind('\n') + 1) != std::string_view::npos &&
      before.find("\u201C", before.rfind('\n') + 1) == std::string_view::npos)
    found = find_lookalike("\u201D");
  if (found != nullptr) fail("{}: line {} has {}", origin, std::ranges::count(before, '\n') + 1, found->advice());
}

}  // namespace

Json parse_user_json(std::string_view text, const std::string& origin) {
  const std::string plain = saved_text(text, origin);
  Json root;
  try {
    StrictBuilder builder(root, origin);
    Json::sax_parse(plain, &builder, Json::input_format_t::json, true, true);
  } catch (const Json::exception& error) {
    if (const auto* syntax = dynamic_cast<const Json::parse_error*>(&error))
      blame_lookalike(plain, syntax->byte, origin);
    const std::string_view message = error.what();
    fail("{}: {}{}", origin, message.substr(message.find("] ") + 2), likely_fix(plain, message));
  }
  return root;
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void to_json(Json& json, const Date& date) { json = date.iso(); }
void from_json(const Json& json, Date& date) { date = Date::parse(json.get_ref<const std::string&>()); }

}  // namespace etl
