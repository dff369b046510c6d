#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/text.hpp"
#include "home/network_settings.hpp"

namespace etl {

std::optional<Endpoint> Endpoint::try_parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto port = colon == std::string_view::npos ? std::nullopt : parse_integer(text.substr(colon + 1));
  if (!port || *port < 0 || *port > 65535 || colon == 0) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return Endpoint{std::string(host), static_cast<std::uint16_t>(*port)};
}

std::string Endpoint::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

std::optional<AddressBlock> AddressBlock::try_parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string address(text.substr(0, slash));
  const bool is_v4 = address.find(':') == std::string::npos;
  const int width = is_v4 ? 32 : 128;
  const auto bits = slash == std::string_view::npos ? width : parse_integer(text.substr(slash + 1));
  AddressBlock block;
  if (!bits || *bits < 0 || *bits > width ||
      ::inet_pton(AF_INET6, ((is_v4 ? "::ffff:" : "") + address).c_str(), block.bytes.data()) != 1) {
    return std::nullopt;
  }
  block.bits = static_cast<int>(*bits) + 128 - width;
  return block;
}

bool AddressBlock::contains(std::string_view address) const {
  const auto other = try_parse(address);
  for (int bit = 0; other && bit < bits; ++bit) {
    if (((bytes[bit / 8] ^ other->bytes[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return other.has_value();
}

bool is_loopback(std::string_view address) {
  return address == "localhost" || address == "[::1]" || AddressBlock::try_parse("127.0.0.0/8")->contains(address) ||
         AddressBlock::try_parse("::1")->contains(address);
}

}  // namespace etl
