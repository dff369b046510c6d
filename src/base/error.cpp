#include "base/error.hpp"

#include <system_error>

namespace etl {

void throw_system_error(int code, const std::string& action) {
  throw Error(action + ": " + std::generic_category().message(code));
}

}  // namespace etl
