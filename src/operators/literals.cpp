#include "operators/literals.hpp"

#include "base/error.hpp"
#include "base/json.hpp"

namespace etl::flow {

std::optional<std::string> literal_text(const Json& value, const std::string& where) {
  if (value.is_null()) return std::nullopt;
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_number_integer() && !value.is_boolean())
    fail("{} needs {} in double quotes", where, dump_json(value).substr(0, 60));
  return value.dump();
}

}  // namespace etl::flow
