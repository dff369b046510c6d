#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kettle/ktr_text.hpp"
#include "kettle_base/result.hpp"
#include "support/temp_folder.hpp"

namespace etl::test {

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
