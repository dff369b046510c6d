#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rows/schema.hpp"

namespace etl::flow {

class Tokens;

inline constexpr int kMaxExpressionDepth = 200;

// An expression as it was written. Operators are calls, under names such as "+", "is null" and "case".
struct Syntax {
  enum class Form : std::uint8_t { Null, Boolean, Number, Text, Parameter, Name, Position, Call, Cast };

  Form form = Form::Null;
  std::string text;
  std::vector<Syntax> arguments;
  data::Type type;  // of a cast
  int depth = 1;
};

// Reads one expression, and stops before what cannot continue it.
Syntax parse_syntax(Tokens& tokens);

}  // namespace etl::flow
