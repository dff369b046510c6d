#include "model/job_reader.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/object_reader.hpp"
#include "base/text.hpp"
#include "model/upserts.hpp"

namespace etl {
namespace {

constexpr std::size_t kLongestName = 80;

Source read_source(const Json& value, const std::string& where) {
  if (value.is_string()) return {.name = read_name(value.get_ref<const std::string&>(), where)};
  const ObjectReader reader(value, where, {"name", "parts", "repeats", "head", "optional"});
  return {.name = read_name(reader.required_text("name"), where),
          .head = reader.has("head") ? read_name(reader.text("head"), reader.where("head")) : "",
          .parts = reader.small_integer("parts", 1, 1, 10000),
          .repeats = reader.flag("repeats"),
          .optional = reader.flag("optional")};
}

void read_sources(const ObjectReader& reader, Job& job) {
  const auto items = reader.items("source");
  for (const Json* item : items) {
    Source source = read_source(*item, reader.where("source"));
    if (job.source(source.name) != nullptr) reader.reject("source", "names " + source.name + " twice");
    if (source.head.empty() && items.size() == 1 && reader.has("head"))
      source.head = read_name(reader.text("head"), reader.where("head"));
    if (source.head.empty()) source.head = items.size() == 1 ? job.short_name() : source.name;
    job.sources.push_back(std::move(source));
  }
  job.head = job.sources.empty() ? job.short_name() : job.sources[0].head;
  if (reader.has("head")) job.head = read_name(reader.text("head"), reader.where("head"));
}

std::string read_job_name(std::string_view text, const std::string& system, const std::string& where) {
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos) return system + "." + read_name(text, where);
  return read_name(text.substr(0, dot), where) + "." + read_name(text.substr(dot + 1), where);
}

Link read_link(const Json& value, const std::string& system, const std::string& where) {
  if (value.is_string()) return {.job = read_job_name(value.get_ref<const std::string&>(), system, where)};
  const ObjectReader reader(value, where, {"job", "dates", "offset", "on", "only", "keeps_dates"});
  Link link{.job = read_job_name(reader.required_text("job"), system, where)};
  link.dates =
      static_cast<Link::Dates>(reader.choice("dates", {"same", "week", "month", "previous_week", "previous_month"}));
  const int offset = reader.small_integer("offset", 0, -3660, 3660);
  if (offset > 0) reader.reject("offset", fmt::format("cannot point to a later date; did you mean {}?", -offset));
  if (offset < 0) {
    if (!link.same_date()) reader.reject("offset", R"(cannot be combined with "dates")");
    link.dates = Link::Dates::Earlier;
    link.days_back = -offset;
  }
  link.on = static_cast<Link::Outcome>(reader.choice("on", {"success", "failure", "either"}));
  if (link.on == Link::Outcome::Failure && !link.same_date()) {
    reader.reject("on", R"(can be "failure" only for the same date)");
  }
  if (reader.has("only")) {
    link.triggers = reader.choice("only", {"trigger", "hold"}) == 0;
    link.holds = !link.triggers;
  }
  link.keeps_dates = reader.flag("keeps_dates");
  return link;
}

void read_links(const ObjectReader& reader, std::string_view key, Job& job) {
  const std::string where = reader.where(key);
  for (const Json* item : reader.items(key)) {
    Link& link = job.links.emplace_back(read_link(*item, job.system, where));
    link.one_of_several = key == "after_any";
    if (!link.holds && (job.needs_delivery() || job.schedule)) {
      reader.reject(key, R"(cannot only trigger: a job with "source" or "schedule" is not created by other jobs; )"
                         R"(remove that, or make its sources "optional")");
    }
  }
}

std::optional<DayTime> read_day_time(const ObjectReader& reader, std::string_view key) {
  if (!reader.has(key)) return std::nullopt;
  const auto time = DayTime::try_parse(reader.text(key));
  if (!time) reader.reject(key, R"(must be a time such as "23:00", or "06:00+1" for the day after the business date)");
  return time;
}

void read_windows(const ObjectReader& reader, Job& job) {
  for (const std::string& text : reader.texts("window")) {
    const auto ends = split(text, '-');
    const auto from = DayTime::try_parse(trim(ends.front()));
    const auto to = DayTime::try_parse(trim(ends.back()));
    if (ends.size() != 2 || !from || !to || from->days != 0 || to->days != 0 || from->minute == to->minute) {
      reader.reject("window", fmt::format(R"(must be two different times such as "22:00-06:00", not "{}")", text));
    }
    job.windows.push_back({from->minute % (24 * 60), to->minute});
  }
}

void read_steps(const ObjectReader& reader, Job& job) {
  const auto steps = reader.items("steps");
  for (const Json* item : steps) {
    const std::string where = fmt::format("{}: step {}", reader.where(), job.steps.size() + 1);
    Step& step = job.steps.emplace_back(read_step(*item, where));
    step.idempotent = step.idempotent || job.idempotent;
    if (!step.source.empty() && job.source(step.source) == nullptr) {
      fail("{}: \"source\" is {}, which is not a source of this job", where, step.source);
    }
  }
  if (reader.has("steps") && job.steps.empty()) {
    reader.reject("steps", R"(is empty; for a job that runs nothing, write "virtual": true)");
  }
  if (job.is_virtual && !job.steps.empty()) reader.reject("steps", "cannot be given for a virtual job");
  for (const auto& [name, text] : reader.members("attachments")) {
    if (!text->is_string()) reader.reject("attachments", "must map file names to their text");
    job.attachments[name] = text->get<std::string>();
  }
  for (std::size_t i = 0; i < steps.size(); ++i) job.steps[i].going_back = judge_going_back(*steps[i], job.attachments);
}

// The steps run once for each delivery, so a closing "replace" would keep the rows of the last one alone.
void refuse_lost_parts(const ObjectReader& reader, const Job& job) {
  for (auto step = job.steps.rbegin(); step != job.steps.rend() && step->plugin == "load"; ++step) {
    int deliveries = 0;
    for (const Source& source : job.sources) {
      // An optional source may deliver any number of times.
      if (step->source.empty() || step->source == source.name)
        deliveries += std::max(source.parts, source.optional ? 2 : 1);
    }
    if (step->mode == "replace" && deliveries > 1) {
      reader.reject("steps", fmt::format(R"(ends with a "replace" that runs for each of {} deliveries and would keep )"
                                         R"(only the last; use "snapshot", give the step a "source", or add a step )"
                                         "that moves the rows on",
                                         deliveries));
    }
  }
}

Order read_order(const ObjectReader& reader, const Job& job) {
  if (reader.has("order")) return static_cast<Order>(reader.choice("order", {"strict", "ascending", "any"}));
  if (job.allow_gaps) return Order::Ascending;
  return job.frequency.declared() || !job.calendar.empty() ? Order::Strict : Order::Ascending;
}

}  // namespace

std::string read_name(std::string_view text, const std::string& where) {
  std::string name = to_upper(trim(text));
  if (name.empty() || name.size() > kLongestName ||
      name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos) {
    fail("{}: \"{}\" cannot be a name; use up to {} letters, digits and _", where, text.substr(0, 200), kLongestName);
  }
  return name;
}

Job read_job(const Json& object, const std::string& system, const std::string& origin) {
  static const std::vector<std::string_view> kKeys{
      "name",       "description",   "source",      "schedule", "after",       "after_any", "frequency",  "calendar",
      "order",      "keeps_dates",   "window",      "virtual",  "steps",       "params",    "priority",   "pool",
      "exclusive",  "retries",       "retry_delay", "timeout",  "expected_by", "deadline",  "idempotent", "attachments",
      "allow_gaps", "failure_holds", "auto_hold",   "head",     "server",      "cluster",   "lineage",    "upserts"};
  Job job{.system = system};
  const auto name = object.find("name");
  const bool named = name != object.end() && name->is_string();
  if (named) job.name = system + "." + read_name(name->get_ref<const std::string&>(), origin + ": job");
  const ObjectReader reader(object, origin + (named ? ": job " + job.name : ": a job"), kKeys);
  reader.required_text("name");
  reader.text("description");

  read_sources(reader, job);
  if (reader.has("schedule")) job.schedule = ClockTrigger::read(*reader.find("schedule"), reader.where("schedule"));
  read_links(reader, "after", job);
  read_links(reader, "after_any", job);
  job.frequency = Frequency::read(reader, "frequency");
  job.calendar = reader.text("calendar");
  job.allow_gaps = reader.flag("allow_gaps");
  job.failure_holds = reader.flag("failure_holds", true);
  job.auto_hold = reader.flag("auto_hold");
  job.order = read_order(reader, job);
  job.keeps_dates = reader.flag("keeps_dates");
  read_windows(reader, job);

  job.is_virtual = reader.flag("virtual");
  job.idempotent = reader.flag("idempotent");
  read_steps(reader, job);
  refuse_lost_parts(reader, job);
  job.upserts = reader.flag(
      "upserts", std::ranges::any_of(job.steps, [](const Step& step) { return step.going_back.undoes_later_dates; }));
  job.params = read_parameters(reader);

  job.priority = reader.small_integer("priority", job.priority, 0, 99);
  job.pools = reader.texts("pool");
  job.exclusive = reader.texts("exclusive");
  job.server = to_upper(trim(reader.text("server")));
  job.placement = read_placement(reader);
  job.retries = reader.small_integer("retries", 0, 0, 1000);
  job.retry_delay = reader.duration("retry_delay", job.retry_delay);
  job.timeout = reader.duration("timeout", 0);
  job.expected_by = read_day_time(reader, "expected_by");
  if (job.expected_by && job.sources.empty()) {
    reader.reject("expected_by", R"(is for deliveries, and this job has no "source"; did you mean "deadline"?)");
  }
  job.deadline = read_day_time(reader, "deadline");
  return job;
}

}  // namespace etl
