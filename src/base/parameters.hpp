#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace etl {

class ObjectReader;

using ParameterMap = std::map<std::string, std::string, std::less<>>;

// Reads the object under the key "params".
ParameterMap read_parameters(const ObjectReader& reader);
// Throws unless a user may define a parameter of this name.
void check_parameter_name(std::string_view name);

struct Placeholder {
  std::size_t begin = 0;  // of "${"
  std::size_t end = 0;    // after "}"
  std::string_view expression;
};

std::optional<Placeholder> find_placeholder(std::string_view text, std::size_t from = 0);

// The values behind ${...}. An expression is a name; a date may go on with arithmetic and a format, as in
// ${TXDATE-1m@month_end:YYYYMMDD}.
class Parameters {
 public:
  explicit Parameters(ParameterMap values) : values_(std::move(values)) {}

  const ParameterMap& values() const { return values_; }
  bool defines(std::string_view expression) const;
  // Throws on an unknown name or bad arithmetic.
  std::string evaluate(std::string_view expression) const;
  // Plain substitution, for text that no SQL engine or shell will parse. "$${" gives "${".
  std::string expand(std::string_view text) const;

 private:
  ParameterMap values_;
};

}  // namespace etl
