#pragma once

#include <string>
#include <string_view>

namespace etl::kettle {

// CRC32 and ADLER32 give a number in decimal; MD5, SHA1 and SHA256 give hexadecimal digits. Hyphens in the name do not
// count. Empty for another name.
std::string digest_of(std::string_view algorithm, std::string_view bytes);

}  // namespace etl::kettle
