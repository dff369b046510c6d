#include <algorithm>

#include "base/date.hpp"
#include "expression/arithmetic.hpp"
#include "expression/function.hpp"
#include "rows/moments.hpp"

namespace etl::flow {
namespace {

using data::kMicrosPerDay;
using data::kMicrosPerSecond;

std::int64_t time_of_day(std::int64_t micros) { return (micros % kMicrosPerDay + kMicrosPerDay) % kMicrosPerDay; }

Date day_of(const Cell& cell, Kind kind) {
  const std::int64_t days = kind == Kind::Date ? cell.number : (cell.number - time_of_day(cell.number)) / kMicrosPerDay;
  return Date{static_cast<std::int32_t>(days)};
}

// A date or a timestamp. A literal is the one that it is written as.
Kind require_day(Call& call, std::size_t argument) {
  const auto value = call.type(argument).kind == Kind::Text ? call.constant(argument) : std::nullopt;
  if (call.type(argument).kind != Kind::Date)
    call.require(argument, value && value->bytes.size() <= 10 ? kDate : kTimestamp);
  return call.type(argument).kind;
}

Binder of_day(const Type& result, int (*part)(Date)) {
  return [result, part](Call& call) {
    call.expect(1, 1);
    return row_by_row(result, [part, kind = require_day(call, 0)](Cells cells, std::string& /*scratch*/) {
      return Cell::of_number(part(day_of(cells[0], kind)));
    });
  };
}

Binder of_time(const Type& result, std::int64_t unit, std::int64_t round) {
  return [=](Call& call) {
    call.expect(1, 1);
    if (call.type(0).kind != Kind::Time) call.require(0, kTimestamp);
    return row_by_row(result, [=](Cells cells, std::string& /*scratch*/) {
      return Cell::of_number(time_of_day(cells[0].number) / unit % round);
    });
  };
}

int day_in_year(Date date) { return date - Date::from_parts(date.year(), 1, 1).value_or(date) + 1; }

// The result has the kind of the first argument, and keeps its time of day.
Binder moving(std::int64_t (*move)(Date, std::int64_t)) {
  return [move](Call& call) {
    constexpr std::int64_t kFurthest = 4'000'000;
    call.expect(2, 2);
    const Kind kind = require_day(call, 0);
    call.require(1, kInteger);
    return row_by_row(kind == Kind::Date ? kDate : kTimestamp, [=](Cells cells, std::string& /*scratch*/) {
      const Cell day = date_result(move(day_of(cells[0], kind), std::clamp(cells[1].number, -kFurthest, kFurthest)));
      return kind == Kind::Date ? day : Cell::of_number(day.number * kMicrosPerDay + time_of_day(cells[0].number));
    });
  };
}

std::int64_t months_on(Date date, std::int64_t months) {
  const std::int64_t year = (date.year() * 12 + date.month() - 1 + months) / 12;
  return year < 1 || year > 9999 ? INT64_MAX : date.plus_months(static_cast<int>(months)).days;
}

Signature add_seconds(Call& call) {
  call.expect({kTimestamp, kInteger});
  return row_by_row(kTimestamp, [](Cells cells, std::string& /*scratch*/) {
    return timestamp_result(cells[0].number + static_cast<__int128>(cells[1].number) * kMicrosPerSecond);
  });
}

Signature days_between(Call& call) {
  call.expect(2, 2);
  return row_by_row(kInteger, [from = require_day(call, 0), to = require_day(call, 1)](Cells cells, std::string&) {
    return Cell::of_number(day_of(cells[1], to) - day_of(cells[0], from));
  });
}

Signature seconds_between(Call& call) {
  const bool times = call.size() == 2 && (call.type(0).kind == Kind::Time || call.type(1).kind == Kind::Time);
  call.expect({times ? kTime : kTimestamp, times ? kTime : kTimestamp});
  return row_by_row(kInteger, [](Cells cells, std::string& /*scratch*/) {
    return Cell::of_number((cells[1].number - cells[0].number) / kMicrosPerSecond);
  });
}

Signature make_date(Call& call) {
  call.expect({kInteger, kInteger, kInteger});
  return row_by_row(kDate, [](Cells cells, std::string& /*scratch*/) {
    const auto part = [&](std::size_t i) {
      return static_cast<int>(std::clamp<std::int64_t>(cells[i].number, 0, 10000));
    };
    if (const auto date = Date::from_parts(part(0), part(1), part(2))) return Cell::of_number(date->days);
    throw RowError(fmt::format("there is no day {}-{}-{}", cells[0].number, cells[1].number, cells[2].number), "range");
  });
}

Signature make_timestamp(Call& call) {
  call.expect({kDate, kTime});
  return row_by_row(kTimestamp, [](Cells cells, std::string& /*scratch*/) {
    return Cell::of_number(cells[0].number * kMicrosPerDay + cells[1].number);
  });
}

Binder reading_as(const Type& type) {
  return [type](Call& call) {
    call.expect({kText, kText});
    const std::string pattern = call.constant_text(1);
    if (!data::pattern_fits(pattern, type.kind)) {
      call.reject(fmt::format("needs a pattern with the parts of {}", data::iso_pattern(type.kind)));
    }
    const data::Notation notation{.date_format = pattern, .time_format = pattern, .timestamp_format = pattern};
    Signature signature = row_by_row(
        type, [=](Cells cells, std::string& scratch) { return parse_cell(cells[0].bytes, type, scratch, notation); });
    signature.arguments = 1;
    return signature;
  };
}

// Unlike a file's format, this is asked to leave parts out.
Signature format_as(Call& call) {
  call.expect(2, 2);
  const Kind kind = call.type(0).kind == Kind::Time ? Kind::Time : require_day(call, 0);
  const std::string pattern = call.constant_text(1);
  const std::int64_t unit = kind == Kind::Date || pattern.find("SS") != std::string::npos ? 1 : 60 * kMicrosPerSecond;
  Signature signature = row_by_row(kText, [=](Cells cells, std::string& scratch) {
    const std::int64_t value = cells[0].number - time_of_day(cells[0].number) % unit;
    return Cell::of_bytes(scratch = data::format_moment(kind, value, pattern).value_or(""));
  });
  signature.arguments = 1;
  return signature;
}

const FunctionSet kDateFunctions(
    "", {{"year", of_day(kInteger, [](Date date) { return date.year(); })},
         {"quarter", of_day(kInteger, [](Date date) { return (date.month() + 2) / 3; })},
         {"month", of_day(kInteger, [](Date date) { return date.month(); })},
         {"week", of_day(kInteger, [](Date date) { return (day_in_year(date.week_start() + 3) + 6) / 7; })},
         {"day", of_day(kInteger, [](Date date) { return date.day(); })},
         {"weekday", of_day(kInteger, [](Date date) { return date.weekday(); })},
         {"day_of_year", of_day(kInteger, day_in_year)},
         {"date_of", of_day(kDate, [](Date date) { return date.days; })},
         {"week_start", of_day(kDate, [](Date date) { return date.week_start().days; })},
         {"month_start", of_day(kDate, [](Date date) { return date.month_start().days; })},
         {"month_end", of_day(kDate, [](Date date) { return date.month_end().days; })},
         {"time_of", of_time(kTime, 1, kMicrosPerDay)},
         {"hour", of_time(kInteger, 3600 * kMicrosPerSecond, 24)},
         {"minute", of_time(kInteger, 60 * kMicrosPerSecond, 60)},
         {"second", of_time(kInteger, kMicrosPerSecond, 60)},
         {"add_days", moving([](Date date, std::int64_t days) { return date.days + days; })},
         {"add_months", moving(months_on)},
         {"add_seconds", add_seconds},
         {"days_between", days_between},
         {"seconds_between", seconds_between},
         {"make_date", make_date},
         {"make_timestamp", make_timestamp},
         {"to_date", reading_as(kDate)},
         {"to_time", reading_as(kTime)},
         {"to_timestamp", reading_as(kTimestamp)},
         {"format", format_as}});

}  // namespace
}  // namespace etl::flow
