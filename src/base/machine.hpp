#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace etl {

// A variable that is set but empty counts as unset.
std::string environment_value(const char* name, std::string_view fallback = {});
std::string host_name();
// "uid 1234" for one that has no account.
std::string user_name(uid_t user);

}  // namespace etl
