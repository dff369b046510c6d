#pragma once

#include "kettle_steps/common.hpp"

namespace etl::kettle {

// Gathers what a step wants of each group, and links the native operator and the expressions that finish its totals.
class Totals {
 public:
  Totals(const Step& step, const Rows& rows, bool adjacent) : step_(step), rows_(rows), adjacent_(adjacent) {}

  static bool knows(std::string_view code);

  // Returns the expression for the key's value in the result.
  std::string group_by(std::size_t position);
  // Returns the expression for a native total, such as sum(x).
  std::string native(const std::string& total);
  // The same for the aggregate that Kettle calls `code`, of a subject of this type.
  std::string aggregate(std::string_view code, const std::string& subject, ValueType type,
                        const std::string& setting = {});
  void give(const Field& field, const std::string& value);
  // `options` are further keys of the native step.
  void link(Json options);

 private:
  const Step& step_;
  const Rows& rows_;
  bool adjacent_;
  Texts keys_;
  Texts totals_;
  Texts values_;
  Schema fields_;
};

// The type of an aggregate of a subject of this type.
ValueType aggregate_type(std::string_view code, ValueType subject);

}  // namespace etl::kettle
