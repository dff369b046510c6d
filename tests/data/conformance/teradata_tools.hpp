#pragma once

#include "conformance.hpp"

namespace etl::test {

// Pipes a script into bteq, fastload, mload or fexp, in the folder that is also their home.
inline Finished run_tool(const std::string& name, const Home& home, const std::string& script) {
  return run_program({.argv = {install_prefix() / "lib/etlauto/teradata" / name},
                      .environment = {{"AUTO_HOME", home.root()}},
                      .folder = home.root()},
                     script);
}

MATCHER_P(Returns, code, "returns " + std::to_string(code)) {
  *result_listener << "it returned " << arg.exit_code << " and printed:\n" << arg.out << arg.err;
  return arg.exit_code == code;
}

}  // namespace etl::test
