#pragma once

// The language of the step Formula, which is OpenFormula's: IF([fee] > 10; "high"; "low") & [city]

#include <string>
#include <vector>

#include "kettle/rows.hpp"

namespace etl::kettle {

struct Formula {
  enum class Form : std::uint8_t { Number, Text, Field, Call };

  // Throws an Error that names the fault.
  static Formula parse(std::string_view text);

  Form form = Form::Call;
  std::string text;  // of a call, the operator or the function's name in upper case
  std::vector<Formula> arguments;
};

}  // namespace etl::kettle
