#include "kettle_base/clock.hpp"

#include "kettle/values.hpp"

namespace etl::kettle {

std::string clock_text(std::string_view mask, Instant moment) {
  std::string text;
  masks::DateMask(mask).format(date_of_instant(moment), text);
  return text;
}

std::string stamped_line(std::string_view line) {
  return clock_text("yyyy/MM/dd HH:mm:ss") + " - " + std::string(line) + "\n";
}

}  // namespace etl::kettle
