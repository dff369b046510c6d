#include "ice_code/ice_code.hpp"

#include <openssl/evp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "ice_code/logon_line.hpp"

namespace etl {
namespace {

constexpr std::size_t kDesBlock = 8;
constexpr std::size_t kLongestIcePassword = 32;

const unsigned char* unsigned_bytes(const char* text) { return reinterpret_cast<const unsigned char*>(text); }

// Triple DES with one key twice is single DES, which OpenSSL no longer offers by itself.
std::string des_cbc(const std::string& input, std::string_view user, bool encrypt) {
  const std::string key = fmt::format("{0}{1}{0}{1}", user.substr(0, kDesBlock),
                                      std::string(kDesBlock - std::min(user.size(), kDesBlock), ' '));
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  std::string output(input.size(), '\0');
  int size = 0;
  if (!cipher ||
      EVP_CipherInit_ex(cipher.get(), EVP_des_ede_cbc(), nullptr, unsigned_bytes(key.data()),
                        unsigned_bytes("BIILWANG"), encrypt ? 1 : 0) != 1 ||
      EVP_CIPHER_CTX_set_padding(cipher.get(), 0) != 1 ||
      EVP_CipherUpdate(cipher.get(), reinterpret_cast<unsigned char*>(output.data()), &size,
                       unsigned_bytes(input.data()), static_cast<int>(input.size())) != 1) {
    fail("this machine's OpenSSL does not allow DES");
  }
  return output;
}

std::string answer_to(const std::vector<std::string>& arguments) {
  const std::string mode = arguments.empty() ? "" : arguments[0];
  if (arguments.size() == 3 && (mode == "-e" || mode == "-d"))
    return (mode == "-e" ? ice_encode : ice_decode)(arguments[1], arguments[2]);
  if (arguments.size() == 2 && (mode == "-E" || mode == "-D"))
    return (mode == "-E" ? ice_encode : ice_decode)(read_all(STDIN_FILENO, "standard input", 1024), arguments[1]);
  // A script that forgot the quotes gives the line in pieces.
  if (to_upper(trim(mode)).find("LOGON") <= 1 || mode.starts_with("\xEF\xBB\xBF"))
    return decode_logon_line(join(arguments, " ")) + "\n";
  throw UsageError(
      "usage: IceCode.exe \".LOGON user,CODE;\" | -e TEXT KEY | -d CODE KEY; -E KEY and -D KEY read standard input");
}

}  // namespace

std::string ice_encode(std::string_view password, std::string_view key) {
  if (password.size() > kLongestIcePassword)
    fail("a logon file holds a password of at most {} bytes", kLongestIcePassword);
  std::string padded(password);
  padded.resize((password.size() + kDesBlock - 1) / kDesBlock * kDesBlock);
  std::string code;
  for (const unsigned char byte : des_cbc(padded, key, true))
    code += {static_cast<char>('A' + (byte >> 4)), static_cast<char>('A' + (byte & 15))};
  return code;
}

std::string ice_decode(std::string_view code, std::string_view key) {
  if (code.size() % (2 * kDesBlock) != 0 || !std::ranges::all_of(code, [](char c) { return c >= 'A' && c <= 'P'; }))
    fail("the password is not encoded: that takes groups of 16 letters from A to P");
  std::string bytes;
  for (std::size_t i = 0; i < code.size(); i += 2)
    bytes += static_cast<char>((code[i] - 'A') << 4 | (code[i + 1] - 'A'));
  std::string password = des_cbc(bytes, key, false);
  password.erase(password.find_last_not_of('\0') + 1);
  // With the wrong key it is noise, which mostly has a control character.
  if (std::ranges::any_of(password, [](unsigned char c) { return c < ' ' || c == 127; }))
    fail("the password was encoded for another user, or by another build of the encoder");
  return password;
}

std::string decode_logon_line(std::string_view line) {
  const LogonLine logon = LogonLine::parse(line);
  return fmt::format(".LOGON {},{};", logon.user, ice_decode(logon.code, logon.user));
}

int ice_code_main(int argc, char** argv) {
  try {
    write_all(STDOUT_FILENO, answer_to({argv + 1, argv + argc}), "standard output");
    return 0;
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace etl
