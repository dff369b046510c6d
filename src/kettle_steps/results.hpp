#pragma once

// Between the rows of a flow and those that Kettle passes from one transformation or job entry to the next.

#include "kettle_steps/common.hpp"

namespace etl::kettle {

class ResultRowMaker {
 public:
  explicit ResultRowMaker(const Schema& fields);
  ResultRow operator()(const Chunk& chunk, std::size_t row) const;

 private:
  std::shared_ptr<const Schema> fields_;
  std::vector<Printer> printers_;
};

// A result row's values for these fields, by position, converted where its own types differ.
Values result_values(const ResultRow& row, const Schema& fields);
// From the tags name, type, length and precision of each element.
Schema declared_fields(const std::vector<Element>& fields);

}  // namespace etl::kettle
