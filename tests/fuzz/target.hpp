#pragma once

// What the fuzz targets share. The same code runs under libFuzzer and, on the seeds alone, under GoogleTest.

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace etl::fuzz {

// Returns whether the input was good. It may also refuse it with an Error; any other exception is a finding.
using Target = bool (*)(std::string_view input);

inline std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> known;
  return known;
}

inline bool add_target(const std::string& name, Target target) { return targets().emplace(name, target).second; }

inline bool accepts(Target target, std::string_view input) {
  try {
    return target(input);
  } catch (const Error&) {
    return false;
  }
}

inline void require(bool holds, std::string_view property, std::string_view detail = {}) {
  if (!holds) throw std::logic_error(fmt::format("it does not hold that {}: {}", property, detail));
}

inline void require_same(std::string_view one, std::string_view other, std::string_view property) {
  if (one != other) require(false, property, fmt::format("\n[{}]\n[{}]", one, other));
}

// Inputs are text, so that seeds can be read: a few lines of choices, and then the bytes to parse.
inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return line;
}

// A line in which each character switches something on.
class Switches {
 public:
  explicit Switches(std::string_view& input) : line_(take_line(input)) {}
  bool operator[](char letter) const { return line_.find(letter) != std::string_view::npos; }

 private:
  std::string_view line_;
};

}  // namespace etl::fuzz
