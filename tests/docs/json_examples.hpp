#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"

namespace etl::test {

// What a JSON block shows, made whole: a file of settings, or a job file.
struct JsonExample {
  bool is_settings = false;
  Json document;
};

// A block holds settings, a job file, a job, some of a job's keys, a step, a flow or one step of a flow. Lines that
// each begin with a key are examples of their own. What is of no other kind goes to the reader of settings, to be
// refused there. `name` is for a job that has none, and `folder` has the files of a flow.
std::vector<JsonExample> examples_in(const std::string& block, const std::string& name, const std::string& folder);

}  // namespace etl::test
