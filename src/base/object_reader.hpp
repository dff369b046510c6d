#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/date.hpp"
#include "base/json_fwd.hpp"
#include "base/time.hpp"

namespace etl {

// Reads one object of a file that a person wrote. Every error names the place, the key and what was expected.
class ObjectReader {
 public:
  // `where` starts each message, as in `jobs.json: job BIL.FEES`. A key outside `keys` is an error.
  ObjectReader(const Json& object, std::string where, const std::vector<std::string_view>& keys);

  const std::string& where() const { return where_; }
  // The place of a nested value, for its own reader.
  std::string where(std::string_view key) const;
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;

  const Json* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }

  std::string required_text(std::string_view key) const;
  std::string text(std::string_view key, std::string_view fallback = {}) const;
  bool flag(std::string_view key, bool fallback = false) const;
  std::int64_t integer(std::string_view key, std::int64_t fallback, std::int64_t least, std::int64_t most) const;
  int small_integer(std::string_view key, int fallback, int least, int most) const;
  // Text such as "30m", or a number of seconds.
  Millis duration(std::string_view key, Millis fallback) const;
  std::optional<Date> date(std::string_view key) const;
  // The position of the value in `choices`; the first is the default.
  std::size_t choice(std::string_view key, std::initializer_list<std::string_view> choices) const;

  // The items of a list; a single value counts as a list of one.
  std::vector<const Json*> items(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;
  // The members of an object whose keys the user chooses.
  std::map<std::string, const Json*> members(std::string_view key) const;

 private:
  const Json& object_;
  std::string where_;
};

}  // namespace etl
