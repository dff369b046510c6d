#pragma once

// The operators that a flow's JSON can name. A step is an object with the operator's name as one of its keys:
//   {"filter": "fee > 0"}      {"sort": ["city", "fee desc"], "name": "ordered"}
// Each operator's file makes itself known with, at namespace scope,
//   const OperatorKind kFilter(kind_of<Filter>("filter", {}));

#include <functional>

#include "base/object_reader.hpp"
#include "flow/operator.hpp"

namespace etl::flow {

enum class Role : std::uint8_t {
  Follower,  // takes the rows of the step before it, unless "from" names others
  Source,    // takes rows only if "from" is given
  Either     // like a follower, but it may come first, or have "from": []
};

struct OperatorSpec {
  std::string_view name;
  std::vector<std::string_view> keys;  // besides its name
  Role role = Role::Follower;
  // The reader does not outlive the call. The context does.
  std::function<OperatorPtr(const ObjectReader& options, Context& context)> make;
};

// For a class constructed from the options, or from the options and the context.
template <typename Class>
OperatorSpec kind_of(std::string_view name, std::vector<std::string_view> keys, Role role = Role::Follower) {
  return {name, std::move(keys), role, [](const ObjectReader& options, [[maybe_unused]] Context& context) {
            if constexpr (std::is_constructible_v<Class, const ObjectReader&, Context&>) {
              return OperatorPtr(std::make_unique<Class>(options, context));
            } else {
              return OperatorPtr(std::make_unique<Class>(options));
            }
          }};
}

struct OperatorKind {
  explicit OperatorKind(OperatorSpec spec);
};

// The one that a step's keys name. Throws if none does, or several.
const OperatorSpec& find_operator(const Json& step, const std::string& where);
// From a step without the keys that wire it: name, from, with, after and max_errors.
OperatorPtr make_operator(const Json& step, const std::string& where, Context& context);

// The option's text, or each of its texts, parsed. An error names the option.
Expression read_expression(const ObjectReader& options, std::string_view key);
std::vector<Expression> read_expressions(const ObjectReader& options, std::string_view key);
std::vector<Assignment> read_assignments(const ObjectReader& options, std::string_view key);
// A list of declarations such as "fee decimal(12,2)".
Schema read_fields(const ObjectReader& options, std::string_view key);

}  // namespace etl::flow
