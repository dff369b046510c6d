#pragma once

#include "flow_script/script_rows.hpp"
#include "kettle/values.hpp"

namespace etl::kettle {

// Carries values between fields and a script by Kettle's rules. The engine has the helpers already.
class ScriptValues {
 public:
  explicit ScriptValues(flow::ScriptEngine& engine);

  void push(const Cell& cell, const Field& field);
  // Of the value on top, which it may replace. The result may point into `held`. A RowError if it does not convert.
  Cell read(const Field& field, std::string& held);

 private:
  Cell read_number(ValueType type, std::string& held);
  Cell read_date(std::string& held);

  flow::ScriptEngine& engine_;
  flow::ExactNumbers exact_;
  void* date_class_ = nullptr;
  std::string scratch_;
};

}  // namespace etl::kettle
