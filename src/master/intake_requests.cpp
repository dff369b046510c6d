#include "master/intake_requests.hpp"

#include <algorithm>

#include "api/encodings.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "home/alert_settings.hpp"
#include "master/script_message.hpp"
#include "master/work_orders.hpp"

namespace etl {
namespace {

constexpr Millis kReceiptsKept = 30 * kDay;

std::optional<Date> possible_date(std::optional<Date> date) {
  return date >= kEarliestDate && date <= kLatestDate ? date : std::nullopt;
}

// The receipt commits with the event, so what etlrecv tells again after a crash is known.
bool is_news(Site& site, const std::string& key) {
  if (site.store->number("SELECT count(*) FROM receipts WHERE key = ?", key) > 0) return false;
  site.store->write("DELETE FROM receipts WHERE at < ?", site.world().now - kReceiptsKept);
  site.store->write("INSERT INTO receipts (key, at) VALUES (?, ?)", key, site.world().now);
  return true;
}

void record_message(Site& site, const Json& file) {
  const std::string bytes = unescape_bytes(file.at("bytes").get<std::string>());
  // A long message is cut anywhere, so what can be read of it has to do.
  const auto mark = byte_order_mark(bytes);
  const bool wide = mark && without_bom(bytes) == bytes;
  ScriptMessage message = ScriptMessage::parse(wide ? convert_text(bytes, mark->encoding, "utf-8").text
                                                    : decode_text(bytes, site.settings.encoding).text);
  if (file.contains("kept")) {
    message.text += fmt::format("\nThe whole message is in DATA/message/{}, since {}", file.value("kept", ""),
                                file.value("problem", ""));
  }
  const auto known = site.job_ids.find(message.job);
  const auto job =
      known != site.job_ids.end() && site.catalog().has(known->second) ? std::optional(known->second) : std::nullopt;
  const auto date = possible_date(message.date);
  site.record_event("message", job, date, message.text);
  // Whoever asked for alerts of its type hears of it too, and once.
  const std::string name = job ? message.job : "";
  std::set<Destination> others = site.settings.alerts->destinations(message.occasion(), name);
  for (const Destination& told : site.settings.alerts->destinations("message", name)) others.erase(told);
  site.enqueue(others, "message", name, date, message.text);
}

// {messages: [{key, name, bytes, problem, kept}]}
Json take_messages(const Request& request) {
  for (const Json& file : request.arguments.at("messages")) {
    if (is_news(request.site, "message " + file.at("key").get<std::string>())) record_message(request.site, file);
  }
  return nullptr;
}

// {key, kind, text, source, date}
Json take_event(const Request& request) {
  Site& site = request.site;
  if (!is_news(site, request.text("key"))) return nullptr;
  site.record_event(request.text("kind"), site.catalog().job_of_source(request.text("source")),
                    possible_date(Date::try_parse(request.text("date"))), request.text("text"));
  return nullptr;
}

// {runs: [{source, date}]}: whether all of them are running.
Json all_running(const Request& request) {
  return std::ranges::all_of(request.arguments.at("runs"), [&](const Json& run) {
    const auto job = request.site.catalog().job_of_source(run.at("source"));
    const auto date = possible_date(Date::try_parse(run.value("date", "")));
    return job && date && request.site.world().status({*job, *date}) == Status::Running;
  });
}

// {source, date, any_date} gives {counts_lines, refusal} or {counts_lines, parameters, loads}; for a source that is not
// defined, only {refusal}.
Json plan_precheck(const Request& request) {
  Site& site = request.site;
  const std::string source = request.text("source");
  const auto id = site.catalog().job_of_source(source);
  Json plan = Json::object();
  if (!id) return {{"refusal", "no job has the source " + source}};
  const Job& job = site.catalog().job(*id);
  plan["counts_lines"] = !job.steps_count_records();
  const auto date = possible_date(Date::try_parse(request.text("date")));
  const Verdict verdict =
      date ? judge_delivery(site.book(), {*id, *date}, Part{.source = source}, request.flag("any_date"))
           : Verdict{Verdict::Outcome::Bypass, request.text("date") + " is not a possible date"};
  if (verdict.outcome == Verdict::Outcome::Bypass) {
    plan["refusal"] = verdict.reason;
    return plan;
  }
  ParameterMap parameters;
  add_parameters(site, job, *date, source, parameters);
  plan["parameters"] = parameters;
  plan["loads"] = Json::array();
  for (const Step& step : job.steps) {
    if (step.plugin == "load" && (step.source.empty() || step.source == source))
      plan["loads"].push_back({{"connection", step.connection}, {"options", Json::parse(step.options)}});
  }
  return plan;
}

}  // namespace

std::map<std::string, RequestHandler> intake_handlers() {
  return {{"intake.messages", take_messages},
          {"intake.event", take_event},
          {"intake.running", all_running},
          {"intake.precheck", plan_precheck}};
}

}  // namespace etl
