#include "kettle_base/clock.hpp"

#include "base/time_zones.hpp"
#include "expression/faults.hpp"
#include "masks/date_layout.hpp"
#include "masks/date_mask.hpp"
#include "rows/moments.hpp"

namespace etl::kettle {
namespace {

constexpr std::int64_t kFirstMilli = data::kFirstDay * kDay;
constexpr std::int64_t kLastMilli = (data::kLastDay + 1) * kDay - 1;

}  // namespace

std::int64_t date_of_instant(std::int64_t millis) {
  if (millis < kFirstMilli || millis > kLastMilli)
    throw flow::RowError("the date is outside the years 1 to 9999", "out_of_range");
  return masks::from_utc(millis * kMicrosPerMilli, machine_zone());
}

std::int64_t instant_of_date(std::int64_t micros) { return whole_millis(masks::to_utc(micros, machine_zone())); }

std::string clock_text(std::string_view mask, Instant moment) {
  std::string text;
  masks::DateMask(mask).format(date_of_instant(moment), text);
  return text;
}

std::string stamped_line(std::string_view line) {
  return clock_text("yyyy/MM/dd HH:mm:ss") + " - " + std::string(line) + "\n";
}

}  // namespace etl::kettle
