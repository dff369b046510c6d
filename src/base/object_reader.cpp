#include "base/object_reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

std::string expected(std::string_view kind, const Json& found) {
  return fmt::format("must be {}, not {}", kind, dump_json(found).substr(0, 80));
}

std::string alternatives(std::string_view word, const std::vector<std::string>& valid) {
  const std::string nearest = suggestion(word, valid);
  return nearest.empty() ? "; use one of: " + join(valid, ", ") : nearest;
}

}  // namespace

ObjectReader::ObjectReader(const Json& object, std::string where, const std::vector<std::string_view>& keys)
    : object_(object), where_(std::move(where)) {
  if (!object.is_object()) fail("{}: {}", where_, expected("an object in { }", object));
  for (const auto& member : object.get_ref<const Json::object_t&>()) {
    if (std::ranges::find(keys, member.first) == keys.end()) {
      fail("{}: unknown key \"{}\"{}", where_, member.first, alternatives(member.first, {keys.begin(), keys.end()}));
    }
  }
}

std::string ObjectReader::where(std::string_view key) const { return fmt::format("{}: \"{}\"", where_, key); }

void ObjectReader::reject(std::string_view key, std::string_view problem) const { fail("{} {}", where(key), problem); }

const Json* ObjectReader::find(std::string_view key) const {
  const auto found = object_.find(key);
  return found == object_.end() ? nullptr : &*found;
}

std::string ObjectReader::required_text(std::string_view key) const {
  std::string value = text(key);
  if (value.empty()) reject(key, "is required");
  return value;
}

std::string ObjectReader::text(std::string_view key, std::string_view fallback) const {
  const Json* value = find(key);
  if (value == nullptr) return std::string(fallback);
  if (!value->is_string()) reject(key, expected("text in double quotes", *value));
  return value->get<std::string>();
}

bool ObjectReader::flag(std::string_view key, bool fallback) const {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  if (!value->is_boolean()) reject(key, expected("true or false", *value));
  return value->get<bool>();
}

std::int64_t ObjectReader::integer(std::string_view key, std::int64_t fallback, std::int64_t least,
                                   std::int64_t most) const {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  const auto number = value->is_number_integer() ? parse_integer(value->dump()) : std::nullopt;
  if (!number || *number < least || *number > most) {
    reject(key, expected(fmt::format("a whole number from {} to {}", least, most), *value));
  }
  return *number;
}

int ObjectReader::small_integer(std::string_view key, int fallback, int least, int most) const {
  return static_cast<int>(integer(key, fallback, least, most));
}

Millis ObjectReader::duration(std::string_view key, Millis fallback) const {
  const Json* value = find(key);
  if (value == nullptr) return fallback;
  const auto span = parse_duration(value->is_string() ? value->get<std::string>() : value->dump() + "s");
  if (!span) reject(key, expected(R"(a length of time such as "90s", "30m" or "1h30m")", *value));
  return *span;
}

std::optional<Date> ObjectReader::date(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const auto value = Date::try_parse(text(key));
  if (!value) reject(key, expected("a date as YYYY-MM-DD", *find(key)));
  return value;
}

std::size_t ObjectReader::choice(std::string_view key, std::initializer_list<std::string_view> choices) const {
  const std::string value = text(key, *choices.begin());
  const auto* found = std::ranges::find(choices, value);
  if (found == choices.end()) {
    reject(key, fmt::format("cannot be \"{}\"{}", value, alternatives(value, {choices.begin(), choices.end()})));
  }
  return found - choices.begin();
}

std::vector<const Json*> ObjectReader::items(std::string_view key) const {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_array()) return {value};
  std::vector<const Json*> list;
  for (const Json& item : *value) list.push_back(&item);
  return list;
}

std::vector<std::string> ObjectReader::texts(std::string_view key) const {
  std::vector<std::string> list;
  for (const Json* item : items(key)) {
    if (!item->is_string()) reject(key, expected("a list of texts in double quotes", *item));
    list.push_back(item->get<std::string>());
  }
  return list;
}

std::map<std::string, const Json*> ObjectReader::members(std::string_view key) const {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_object()) reject(key, expected("an object in { }", *value));
  std::map<std::string, const Json*> found;
  for (const auto& [name, member] : value->get_ref<const Json::object_t&>()) found[name] = &member;
  return found;
}

}  // namespace etl
