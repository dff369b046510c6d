#include "api/secrets.hpp"

#include <crypt.h>
#include <sha2.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "base/error.hpp"

namespace etl {
namespace {

constexpr std::size_t kShortestPassword = 8;
constexpr std::size_t kLongestPassword = 256;

bool is_usable(const std::string& password) {
  return password.size() >= kShortestPassword && password.size() <= kLongestPassword &&
         password.find('\0') == std::string::npos;
}

std::string run_crypt(const std::string& password, const char* setting) {
  const auto scratch = std::make_unique<crypt_data>();
  const char* hash = ::crypt_rn(password.c_str(), setting, scratch.get(), sizeof *scratch);
  if (hash == nullptr) fail_errno("cannot hash a password");
  return hash;
}

}  // namespace

std::string new_secret() {
  std::array<char, 32> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) fail_errno("cannot get random bytes");
  return digest_of({bytes.data(), bytes.size()});
}

std::string digest_of(std::string_view bytes) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> text{};
  return ::SHA256Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), text.data());
}

std::string hash_password(const std::string& password) {
  if (!is_usable(password))
    throw UsageError(fmt::format("a password has from {} to {} characters", kShortestPassword, kLongestPassword));
  std::array<char, CRYPT_GENSALT_OUTPUT_SIZE> setting{};
  if (::crypt_gensalt_rn("$y$", 0, nullptr, 0, setting.data(), setting.size()) == nullptr)
    fail_errno("cannot make a salt");
  return run_crypt(password, setting.data());
}

bool password_matches(const std::string& password, const std::string& hash) {
  if (!is_usable(password)) return false;
  if (!hash.empty()) return digest_of(run_crypt(password, hash.c_str())) == digest_of(hash);
  hash_password(password);
  return false;
}

}  // namespace etl
