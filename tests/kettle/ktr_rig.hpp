#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "kettle_base/result.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {

// A .ktr file from a short form: {"rows": TABLE, "steps": [STEP], "params": {name: default}}.
// - A TABLE is a list of lines such as "id:Integer|day:Date:yyyyMMdd|name" and "1|20240601|~", where ~ is NULL.
// - A STEP has Kettle's own tags, perhaps as paths; a list repeats the last tag, and true is Y. It takes the rows of
// the
//   step before, unless "from" lists others; "!name" is a disabled hop. {"name", "rows"} is a data grid. "on_error"
//   holds the step's entry under step_error_handling.
std::string ktr_text(const Json& transformation);

// Runs transformations in this process.
class KtrRig : public testing::Test {
 protected:
  kettle::Result run(const Json& transformation);
  // The rows of a step, or of the last, as a TABLE; by their masks if the transformation has "printed".
  std::vector<std::string> rows_at(Json transformation, const std::string& step = {});
  std::vector<std::string> obstacles(const Json& transformation);

  TempFolder folder;
  std::size_t chunk_rows = 2048;
  std::size_t memory = std::size_t{1} << 28;
  std::string log;

 private:
  kettle::Result start(const Json& transformation, std::vector<std::string>* obstacles);
};

}  // namespace etl::test
