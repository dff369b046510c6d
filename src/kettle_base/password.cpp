#include <algorithm>
#include <charconv>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kettle_base/variables.hpp"

namespace etl::kettle {
namespace {

constexpr std::string_view kObfuscated = "Encrypted ";
constexpr std::string_view kUsualSeed = "0933910847463829827159347601486730416058";
constexpr std::size_t kLongestObfuscated = 8192;

// A signed number in two's complement, lowest byte first.
std::vector<unsigned char> number_bytes(std::string_view digits, int base, std::size_t size) {
  const bool negative = digits.starts_with('-');
  std::vector<unsigned char> bytes(size);
  for (const char& digit : digits.substr(negative ? 1 : 0)) {
    int carry = 0;
    if (std::from_chars(&digit, &digit + 1, carry, base).ec != std::errc())
      fail("an Encrypted password, or the seed for it, is not a number");
    for (unsigned char& byte : bytes) {
      carry += byte * base;
      byte = static_cast<unsigned char>(carry & 0xFF);
      carry >>= 8;
    }
  }
  for (int carry = 1; unsigned char& byte : bytes) {
    if (!negative) break;
    carry += byte ^ 0xFF;
    byte = static_cast<unsigned char>(carry & 0xFF);
    carry >>= 8;
  }
  return bytes;
}

}  // namespace

std::string reveal_password(std::string_view stored, const Variables& variables) {
  std::string text = variables.expand(stored);
  if (!text.starts_with(kObfuscated)) return text;
  const std::string_view digits = trim(std::string_view(text).substr(kObfuscated.size()));
  const std::string seed = variables.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED", kUsualSeed);
  if (digits.empty()) return {};
  const std::size_t size = std::max(digits.size(), seed.size());
  if (size > kLongestObfuscated) fail("an Encrypted password is longer than {} digits", kLongestObfuscated);
  const std::vector<unsigned char> left = number_bytes(digits, 16, size);
  const std::vector<unsigned char> right = number_bytes(seed, 10, size);
  std::string password;
  for (std::size_t i = size; i-- > 0;) {
    const int byte = left[i] ^ right[i];
    if (!password.empty() || (byte != 0 && byte != 0xFF)) password += static_cast<char>(byte);
  }
  return password;
}

}  // namespace etl::kettle
