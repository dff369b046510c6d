#pragma once

#include <optional>
#include <string>

#include "base/json_fwd.hpp"

namespace etl::flow {

// A value that is written in a flow's JSON, as text. Throws for a fraction outside quotes, which has been through a
// double, and for a list or an object.
std::optional<std::string> literal_text(const Json& value, const std::string& where);

}  // namespace etl::flow
