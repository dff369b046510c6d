#include "kettle/switches.hpp"

#include "base/text.hpp"

namespace etl::kettle {
namespace {

thread_local Switches current_switches;

}  // namespace

const Switches& switches() { return current_switches; }

void set_switches(const Variables& variables) {
  current_switches = {variables.is_on("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL"),
                      variables.is_on("KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION")};
  using enum ValueType;
  for (const ValueType type : {Integer, Number, BigNumber, Date, Timestamp}) {
    std::string mask = variables.get("KETTLE_DEFAULT_" + to_upper(name_of(type)) + "_FORMAT");
    if (!mask.empty()) current_switches.masks[type] = std::move(mask);
  }
}

}  // namespace etl::kettle
