#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/date.hpp"
#include "base/json_fwd.hpp"

namespace etl {

// Parses JSON that a person wrote: comments and a BOM are allowed; a key given twice is an error.
Json parse_user_json(std::string_view text, const std::string& origin);
// Never throws: messages may quote bytes that are not UTF-8.
std::string dump_json(const Json& value, int indent = -1);

void to_json(Json& json, const Date& date);
void from_json(const Json& json, Date& date);

}  // namespace etl
