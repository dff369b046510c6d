#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/parameters.hpp"

namespace etl::kettle {

enum class Tool : std::uint8_t { Pan, Kitchen };

// A command line, read by Kettle's rules.
struct Flags {
  // Throws a UsageError for a flag that lacks its value.
  Flags(Tool tool, std::span<char*> words);

  std::string get(const std::string& name) const;
  bool is_on(const std::string& name) const;

  std::map<std::string, std::string> values;
  ParameterMap parameters;
  std::vector<std::string> arguments;  // all that is no flag of this tool
};

std::string usage_of(Tool tool);

}  // namespace etl::kettle
