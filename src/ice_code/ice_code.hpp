#pragma once

// The encoding of passwords in ETL Automation's logon files. The key is the user's name, so it hides nothing.

#include <string>
#include <string_view>

namespace etl {

std::string ice_encode(std::string_view password, std::string_view key);
std::string ice_decode(std::string_view code, std::string_view key);
// ".LOGON user,CODE;" gives ".LOGON user,password;".
std::string decode_logon_line(std::string_view line);

int ice_code_main(int argc, char** argv);

}  // namespace etl
