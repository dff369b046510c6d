#include "model/zone.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time_zones.hpp"

namespace etl {
namespace {

constexpr cctz::civil_day kEpoch(1970, 1, 1);

cctz::civil_second civil(Instant instant, const cctz::time_zone& zone) {
  return cctz::convert(cctz::time_point<cctz::seconds>(cctz::seconds(instant / kSecond)), zone);
}

}  // namespace

std::optional<DayTime> DayTime::try_parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon > 2 || text.size() < colon + 3) return std::nullopt;
  const std::string_view hours = text.substr(0, colon);
  const std::string_view minutes = text.substr(colon + 1, 2);
  const std::string_view rest = trim(text.substr(colon + 3));
  if (!all_digits(hours) || !all_digits(minutes) || all_digits(rest)) return std::nullopt;
  const auto days = rest.empty() ? 0 : parse_integer(rest);
  const auto hour = *parse_integer(hours);
  const auto minute = *parse_integer(minutes);
  if (!days || *days < -366 || *days > 366 || minute > 59 || hour * 60 + minute > 24 * 60) return std::nullopt;
  return DayTime{static_cast<int>(hour * 60 + minute), static_cast<int>(*days)};
}

std::string format_minute(int minute) { return fmt::format("{:02}:{:02}", minute / 60, minute % 60); }

Zone Zone::named(const std::string& name) {
  Zone zone;
  zone.zone_ = zone_named(name);
  return zone;
}

Date Zone::day_of(Instant instant) const {
  return Date{static_cast<std::int32_t>(cctz::civil_day(civil(instant, zone_)) - kEpoch)};
}

int Zone::minute_of(Instant instant) const {
  const cctz::civil_second time = civil(instant, zone_);
  return time.hour() * 60 + time.minute();
}

Instant Zone::at(Date day, DayTime time) const {
  const cctz::civil_second when = cctz::civil_minute(kEpoch + day.days + time.days) + time.minute;
  return cctz::convert(when, zone_).time_since_epoch().count() * kSecond;
}

std::string Zone::format(Instant instant) const {
  const cctz::civil_second time = civil(instant, zone_);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", time.year(), time.month(), time.day(), time.hour(),
                     time.minute(), time.second());
}

}  // namespace etl
