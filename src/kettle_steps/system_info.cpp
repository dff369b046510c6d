#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/time.hpp"
#include "kettle_base/log_table.hpp"
#include "kettle_steps/common.hpp"
#include "rows/moments.hpp"

namespace etl::kettle {
namespace {

constexpr std::int64_t kLastMilliOfDay = data::kMicrosPerDay - 1000;

// Appends the time at which each chunk passes.
class Clock : public flow::Operator {
 public:
  explicit Clock(Field field) : field_(std::move(field)) { field_.origin = data::derived_from({}, "the time"); }

  Schema bind(flow::Binding& binding) override {
    Schema fields = binding.input;
    add_field(fields, field_);
    return fields;
  }
  void push(const Chunk& chunk, flow::Port& port) override {
    const Cell now = Cell::of_number(date_of_instant(wall_clock()));
    port.emit(flow::beside(chunk, {chunk.rows, {flow::repeated(field_.type, now, chunk.rows)}}));
  }

 private:
  Field field_;
};

struct Fact {
  ValueType type = ValueType::None;
  std::string text;  // in Kettle's default notation
};

Fact date_fact(std::int64_t micros) {
  return {ValueType::Date, Printer(make_field({}, ValueType::Date)).text(Cell::of_number(micros))};
}
Fact whole_fact(std::int64_t number) { return {ValueType::Integer, std::to_string(number)}; }
Fact text_fact(std::string text) { return {ValueType::String, std::move(text)}; }
Fact truth_fact(bool truth) { return {ValueType::Boolean, truth ? "Y" : "N"}; }

// Codes such as "today start", "last month end" and "this week open end". Weeks start on Sunday, as in the US locale.
Fact period_fact(std::string_view code, std::int64_t now) {
  const std::vector<std::string_view> words = split_words(code);
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  const int shift = has("yesterday") || has("last") || has("prev") ? -1 : has("tomorrow") || has("next") ? 1 : 0;
  const Date today{static_cast<std::int32_t>(now / data::kMicrosPerDay)};
  const int months = has("month") ? 1 : has("quarter") ? 3 : has("year") ? 12 : 0;
  const bool daily = has("yesterday") || has("today") || has("tomorrow");
  if ((!has("start") && !has("end")) || (months == 0 && !daily && !has("week"))) return {};
  const auto start = [&](int periods) {
    if (months > 0) return today.month_start().plus_months(periods * months - (today.month() - 1) % months);
    return daily ? today + periods : today - today.weekday() % 7 + 7 * periods;
  };
  if (has("start")) return date_fact(start(shift).days * data::kMicrosPerDay);
  return date_fact((start(shift + 1) - (has("open") ? 2 : 1)).days * data::kMicrosPerDay + kLastMilliOfDay);
}

Fact previous_fact(std::string_view code, const Result& previous) {
  const LineCounts& lines = previous.lines;
  const std::map<std::string_view, std::int64_t> counts{{"exist status", previous.exit_status},
                                                        {"nr errors", previous.errors},
                                                        {"nr lines input", lines.input},
                                                        {"nr lines output", lines.output},
                                                        {"nr lines read", lines.read},
                                                        {"nr lines updated", lines.updated},
                                                        {"nr lines written", lines.written},
                                                        {"nr lines deleted", lines.deleted},
                                                        {"nr lines rejected", lines.rejected},
                                                        {"nr rows", std::ssize(previous.rows)},
                                                        {"nr files", std::ssize(previous.files)},
                                                        {"nr files retrieved", previous.files_retrieved}};
  if (code == "result") return truth_fact(previous.ok);
  if (code == "is stopped") return truth_fact(false);
  return counts.contains(code) ? whole_fact(counts.at(code)) : Fact{};
}

Fact find_fact(const Step& step, const std::string& code) {
  const Run& run = step.run;
  constexpr std::string_view kArgument = "command line argument ";
  constexpr std::string_view kPrevious = "previous result ";
  if (code.starts_with(kPrevious))
    return previous_fact(std::string_view(code).substr(kPrevious.size()), run.call.previous);
  if (code.starts_with(kArgument)) {
    const std::int64_t number = parse_integer(code.substr(kArgument.size())).value_or(0);
    return text_fact(number > 0 && number <= std::ssize(run.call.arguments) ? run.call.arguments[number - 1] : "");
  }
  if (code == "system date (fixed)") return date_fact(run.started);
  if (code == "start date range")
    return run.log ? date_fact(date_of_instant(run.log->range_start()))
                   : Fact{ValueType::Date, "1900/01/01 00:00:00.000"};
  if (code == "end date range") return date_fact(run.log ? date_of_instant(run.log->range_end()) : run.started);
  if (code == "batch id") return whole_fact(run.log ? run.log->batch_id() : 0);
  if (code == "copy of step") return whole_fact(step.copy);
  if (code == "transformation name") return text_fact(name_of(run.root));
  if (code == "transformation file name") return text_fact(run.root.file());
  if (code == "user modified") return text_fact(run.root.text("info/modified_user"));
  if (code == "date modified") return {ValueType::Date, run.root.word("info/modified_date")};
  if (code == "current pid") return whole_fact(getpid());
  if (code == "available processors") return whole_fact(std::thread::hardware_concurrency());
  if (utsname machine{}; code.starts_with("hostname") && uname(&machine) == 0) return text_fact(machine.nodename);
  return period_fact(code, run.started);
}

OperatorPtr translate_system_info(Step& step) {
  // No expression stands for the clock.
  std::vector<std::pair<Field, std::string>> facts;
  for (const Element& each : step.xml.list("fields/field")) {
    const std::string code = to_lower(each.word("type"));
    const bool running = code == "system date (variable)";
    const Fact fact = running ? Fact{ValueType::Date} : find_fact(step, code);
    if (fact.type == ValueType::None) each.unsupported(fmt::format("the system information \"{}\"", each.word("type")));
    const Field field = make_field(each.text("name"), fact.type);
    facts.emplace_back(field, running ? std::string() : constant(field, fact.text));
  }
  return chain([facts](const Rows& rows) {
    rows.start_with_one_row();
    for (const auto& [field, value] : facts) {
      if (value.empty()) {
        rows.link(std::make_unique<Clock>(field));
      } else {
        rows.add(field, value);
      }
    }
  });
}

const StepKinds kSystemInfo{
    {"SystemInfo", translate_system_info, Input::Optional,
     "Facts about the JVM, memory, Kettle's version and the IP address; the job's batch, dates and log"}};

}  // namespace
}  // namespace etl::kettle
