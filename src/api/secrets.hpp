#pragma once

#include <string>
#include <string_view>

namespace etl {

// 256 random bits, in hexadecimal.
std::string new_secret();
// SHA-256, in hexadecimal. Enough to store a random secret by, but not a password.
std::string digest_of(std::string_view bytes);

// Salted yescrypt, which is slow on purpose.
std::string hash_password(const std::string& password);
// Takes as long, and fails, if the hash is empty.
bool password_matches(const std::string& password, const std::string& hash);

}  // namespace etl
