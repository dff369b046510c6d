#include "base/json.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "base/error.hpp"

namespace etl {
namespace {

constexpr std::size_t kMaxNesting = 64;

// The library would keep the last of two equal keys, which hides a typing mistake.
class StrictBuilder : public nlohmann::detail::json_sax_dom_parser<Json> {
 public:
  StrictBuilder(Json& root, const std::string& origin) : json_sax_dom_parser(root), origin_(origin) {}

  bool start_object(std::size_t size) { return enter() && json_sax_dom_parser::start_object(size); }
  bool start_array(std::size_t size) { return enter() && json_sax_dom_parser::start_array(size); }
  bool end_object() { return leave() && json_sax_dom_parser::end_object(); }
  bool end_array() { return leave() && json_sax_dom_parser::end_array(); }
  bool key(std::string& name) {
    if (!keys_.back().insert(name).second) fail("{}: the key \"{}\" is given twice in one object", origin_, name);
    return json_sax_dom_parser::key(name);
  }

 private:
  bool enter() {
    if (keys_.size() == kMaxNesting) fail("{}: nested deeper than {} levels", origin_, kMaxNesting);
    keys_.emplace_back();
    return true;
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  const std::string& origin_;
  std::vector<std::set<std::string>> keys_;
};

std::string_view likely_fix(std::string_view text, std::string_view message) {
  const auto says = [&](std::string_view part) { return message.find(part) != std::string_view::npos; };
  if (says("UTF-8") || text.substr(0, 4).find('\0') != std::string_view::npos) return " (save the file as UTF-8)";
  if (says("unexpected '}'") || says("unexpected ']'")) return " (is there a comma after the last item?)";
  if (says("after backslash")) return " (write a backslash as \\\\)";
  return "";
}

}  // namespace

Json parse_user_json(std::string_view text, const std::string& origin) {
  Json root;
  try {
    StrictBuilder builder(root, origin);
    Json::sax_parse(text, &builder, Json::input_format_t::json, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("{}: {}{}", origin, message.substr(message.find("] ") + 2), likely_fix(text, message));
  }
  return root;
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void to_json(Json& json, const Date& date) { json = date.iso(); }
void from_json(const Json& json, Date& date) { date = Date::parse(json.get_ref<const std::string&>()); }

}  // namespace etl
