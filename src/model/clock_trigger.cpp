#include "model/clock_trigger.hpp"

#include "base/error.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

struct CronField {
  std::string_view name;
  int least = 0;
  int most = 0;
  std::string_view names;  // three letters each, from `least`
};

int cron_value(std::string_view text, const CronField& field) {
  const std::size_t named = text.size() == 3 ? field.names.find(to_lower(text)) : std::string_view::npos;
  if (named != std::string_view::npos && named % 3 == 0) return field.least + static_cast<int>(named / 3);
  const auto value = parse_integer(text);
  if (!value || *value < field.least || *value > field.most) {
    fail("has \"{}\" as the {}, which goes from {} to {}", text, field.name, field.least, field.most);
  }
  return static_cast<int>(*value);
}

std::bitset<64> cron_values(std::string_view text, const CronField& field) {
  std::bitset<64> values;
  for (const std::string_view item : split(text, ',')) {
    const auto range_and_step = split(item, '/');
    const auto ends = split(range_and_step[0], '-');
    const bool stepped = range_and_step.size() == 2;
    const bool all = range_and_step[0] == "*";
    const int step = stepped ? cron_value(range_and_step[1], {"step", 1, field.most}) : 1;
    const int first = all ? field.least : cron_value(ends[0], field);
    int last = all || (stepped && ends.size() == 1) ? field.most : cron_value(ends.back(), field);
    if (field.most == 7 && last == 0 && first > 0) last = 7;  // "sat-sun"
    if (ends.size() > 2 || range_and_step.size() > 2 || last < first) fail("has \"{}\" as the {}", item, field.name);
    for (int value = first; value <= last; value += step) values.set(value);
  }
  return values;
}

int only_value(std::string_view text, const CronField& field) {
  if (!all_digits(text)) fail("must name one {}, not \"{}\": a job runs once for each date", field.name, text);
  return cron_value(text, field);
}

void read_cron(std::string_view text, ClockTrigger& trigger) {
  const auto fields = split_words(text);
  if (fields.size() != 5) fail("needs five fields: minute, hour, day of the month, month and weekday");
  trigger.minute = only_value(fields[0], {"minute", 0, 59}) + 60 * only_value(fields[1], {"hour", 0, 23});
  trigger.cron = {cron_values(fields[2], {"day of the month", 1, 31}),
                  cron_values(fields[3], {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"}),
                  cron_values(fields[4], {"weekday", 0, 7, "sunmontuewedthufrisat"}),
                  fields[2][0] != '*' && fields[4][0] != '*'};
  if (trigger.cron->weekdays.test(0)) trigger.cron->weekdays.set(7);
}

}  // namespace

ClockTrigger ClockTrigger::read(const Json& object, const std::string& where) {
  const ObjectReader reader(object, where, {"at", "days", "cron", "timezone", "offset", "catch_up"});
  ClockTrigger trigger;
  if (reader.has("cron")) {
    if (reader.has("at") || reader.has("days")) reader.reject("cron", R"(takes the place of "at" and "days")");
    const std::string text = reader.text("cron");
    try {
      read_cron(text, trigger);
    } catch (const Error& error) {
      reader.reject("cron", error.what());
    }
  } else {
    const auto time = DayTime::try_parse(reader.required_text("at"));
    if (!time || time->days != 0) reader.reject("at", R"(must be a time of day such as "02:30")");
    trigger.minute = time->minute;
    trigger.days = Frequency::read(reader, "days");
  }
  if (reader.has("timezone")) {
    const std::string name = reader.required_text("timezone");
    try {
      trigger.zone = Zone::named(name);
    } catch (const Error& error) {
      fail("{}: {}", reader.where("timezone"), error.what());
    }
  }
  trigger.offset = reader.small_integer("offset", 0, -366, 366);
  trigger.catch_up = reader.small_integer("catch_up", trigger.catch_up, 1, 366);
  return trigger;
}

bool ClockTrigger::fires_on(Date day, const Calendar& calendar) const {
  if (!cron) return days.matches(day, calendar);
  const bool by_month = cron->month_days.test(day.day());
  const bool by_week = cron->weekdays.test(day.weekday());
  return cron->months.test(day.month()) && (cron->either ? by_month || by_week : by_month && by_week);
}

}  // namespace etl
