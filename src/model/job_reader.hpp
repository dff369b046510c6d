#pragma once

#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "model/job.hpp"

namespace etl {

// Upper-cases the name of a system, job or source. Throws if it has other than letters, digits and _.
std::string read_name(std::string_view text, const std::string& where);

// `origin` starts each error message; it is the file, where there is one.
Job read_job(const Json& object, const std::string& system, const std::string& origin);
Step read_step(const Json& object, const std::string& where);

}  // namespace etl
