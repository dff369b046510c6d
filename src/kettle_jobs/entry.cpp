#include "kettle_jobs/entry.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "host/step_context.hpp"
#include "kettle_base/clock.hpp"
#include "transfer/waiting.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {

Entry::Entry(JobRun& job, std::size_t position, std::int64_t number, Result& result)
    : job(job),
      position(position),
      number(number),
      xml(job.plan[position].xml),
      variables(*job.call.variables),
      result(result),
      came_true(result.ok) {}

std::string Entry::text(std::string_view tag, std::string_view fallback) const {
  return variables.expand(xml, tag, fallback);
}

std::string Entry::word(std::string_view tag, std::string_view fallback) const {
  const std::string value = text(tag);
  return std::string(trim(value).empty() ? fallback : trim(value));
}

std::int64_t Entry::integer(std::string_view tag, std::int64_t fallback) const {
  const std::string value = word(tag);
  const std::optional<std::int64_t> parsed = value.empty() ? fallback : parse_integer(value);
  if (!parsed || *parsed > INT32_MAX || *parsed < INT32_MIN) fail("{} must be a whole number, not \"{}\"", tag, value);
  return *parsed;
}

fs::path Entry::path(std::string_view tag) const {
  if (word(tag).empty()) fail("{} is empty", tag);
  return path_of(word(tag));
}

fs::path Entry::draft_of(const fs::path& file, std::string_view appends, data::Drafts& drafts) const {
  return xml.flag(appends) ? drafts.add_appendix(file, job.session.step.scratch_folder()) : drafts.add(file);
}

fs::path Entry::path_of(std::string_view name) const {
  if (trim(name).empty()) fail("a file's name is empty");
  const fs::path path = fs::absolute(job.site.path(name)).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<std::vector<std::string>> Entry::items(std::string_view from_rows,
                                                   const std::vector<std::string>& tags) const {
  std::vector<std::vector<std::string>> items;
  if (!from_rows.empty() && xml.flag(from_rows)) {
    for (const ResultRow& row : result.rows) {
      if (row.values.size() < tags.size())
        fail("each result row must have {} fields: {}", tags.size(), join(tags, ", "));
      std::vector<std::string>& item = items.emplace_back();
      for (std::size_t i = 0; i < tags.size(); ++i) item.push_back(variables.expand(row.text(i)));
    }
    return items;
  }
  for (const Element& field : xml.list("fields/field")) {
    std::vector<std::string>& item = items.emplace_back();
    for (const std::string& tag : tags) item.push_back(variables.expand(field.word(tag)));
  }
  return items;
}

std::string Entry::dated(const std::string& name, const std::array<std::string_view, 4>& tags, bool before_extension,
                         Instant moment) const {
  const auto& [date, time, custom, format] = tags;
  std::string mask = std::string(xml.flag(date) ? "_yyyyMMdd" : "") + (xml.flag(time) ? "_HHmmssSSS" : "");
  if (xml.flag(custom) && xml.has(format)) mask = text(format);
  if (mask.empty()) return name;
  const std::size_t at = before_extension ? std::min(name.rfind('.'), name.size()) : name.size();
  return name.substr(0, at) + clock_text(mask, moment) + name.substr(at);
}

void Entry::log(Level level, std::string_view text) const { job.site.log(level, job.plan[position].name, text); }

void Entry::add_file(const fs::path& path, std::string type) const {
  result.add_file({path, std::move(type), job.plan[position].name});
}

void Entry::deny(std::string_view reason) const {
  log(Level::Basic, reason);
  result.ok = false;
  if (result.errors == 0) result.message = fmt::format("{}: {}", xml.label(), reason);
}

void Entry::add_error(std::string_view cause) {
  log(Level::Error, cause);
  failed_ = true;
  result.ok = false;
  ++result.errors;
  result.message = fmt::format("{}: {}", xml.label(), cause);
}

bool Entry::wait_until(const std::function<bool()>& ready, Millis every, Millis limit) const {
  constexpr Millis kGlance = 100;
  const Aside aside(job);
  Millis next = 0;
  const auto due = [&] {
    if (job.is_stopped()) return true;
    if (steady_clock() < next) return false;
    next = steady_clock() + every;
    return ready();
  };
  return (transfer::wait_until(due, std::min(every, kGlance), limit) || ready()) && !job.is_stopped();
}

bool Entry::wait_for(std::string_view what, const std::function<bool()>& ready) const {
  const Millis limit = integer("maximum_timeout", 0) * kSecond;
  const std::int64_t cycle = integer("check_cycle_time", 0);
  log(Level::Basic, fmt::format("waiting for {}", what));
  if (wait_until(ready, cycle > 0 ? cycle * kSecond : kMinute, limit > 0 ? limit : transfer::kForever)) return true;
  if (job.is_stopped() || !xml.flag("success_on_timeout")) deny(fmt::format("gave up waiting for {}", what));
  return false;
}

Wildcard::Wildcard(const std::string& include, const std::string& exclude) {
  if (!include.empty()) include_.emplace(include);
  if (!exclude.empty()) exclude_.emplace(exclude);
}

bool Wildcard::takes(std::string_view name) const {
  return (!include_ || include_->matches_whole(name)) && (!exclude_ || !exclude_->matches_whole(name));
}

Limit success_condition_limit() {
  return {
      "success_condition",
      {"success_if_no_errors", "success_is_all_files_downloaded", "success_when_at_least", "success_if_errors_less"}};
}

Tally::Tally(Entry& entry, std::string_view limit_tag)
    : entry_(entry),
      condition_(to_lower(entry.xml.word("success_condition"))),
      limit_(parse_integer(entry.word(limit_tag)).value_or(10)) {}

void Tally::attempt(const std::function<bool()>& work) {
  data::throw_if_cancelled();
  if (condition_ != "success_when_at_least")
    broken_ = errors_ >= (condition_ == "success_if_errors_less" ? std::max<std::int64_t>(limit_, 1) : 1);
  if (broken_ || entry_.job.is_stopped()) return;
  try {
    if (work()) ++done_;
  } catch (const std::exception& error) {
    ++errors_;
    entry_.add_error(error.what());
  }
}

std::int64_t Tally::finish() {
  if (condition_ == "success_if_errors_less") entry_.result.ok = !broken_ && errors_ <= limit_;
  if (condition_ == "success_when_at_least") {
    entry_.result.ok = true;
    if (done_ < limit_) entry_.deny(fmt::format("{} of the {} files that it needs", done_, limit_));
  }
  return done_;
}

EntryLogFile::EntryLogFile(Entry& entry) {
  const Element& xml = entry.xml;
  if (!xml.flag("set_logfile")) return;
  std::string name = entry.path("logfile");
  if (xml.flag("add_date")) name += clock_text("_yyyyMMdd");
  if (xml.flag("add_time")) name += clock_text("_HHmmss");
  if (xml.has("logext")) name += "." + entry.word("logext");
  if (xml.flag("create_parent_folder")) fs::create_directories(fs::path(name).parent_path());
  file_ = open_file(name, O_WRONLY | O_CREAT | O_APPEND | (xml.flag("set_append_logfile") ? 0 : O_TRUNC));
  entry.add_file(name, "LOG");
  listener_.emplace(entry.job.site, find_level(xml.word("loglevel")).value_or(Level::Basic),
                    [this, name](std::string_view line) { write_all(file_.get(), stamped_line(line), name); });
}

std::string field_text(const ResultRow& row, std::string_view field) {
  const std::optional<std::size_t> position = data::find_field(*row.fields, field);
  if (!position)
    fail("the result rows have no field \"{}\"{}", field, suggestion(field, data::field_names(*row.fields)));
  return row.text(*position);
}

}  // namespace etl::kettle
