#pragma once

#include <nlohmann/json_fwd.hpp>

namespace etl {

using Json = nlohmann::json;

}  // namespace etl
