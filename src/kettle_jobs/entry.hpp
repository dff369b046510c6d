#pragma once

#include <functional>
#include <optional>

#include "base/error.hpp"
#include "base/time.hpp"
#include "expression/regex.hpp"
#include "kettle_jobs/job_run.hpp"

namespace etl::kettle {

// One run of one entry.
class Entry {
 public:
  Entry(JobRun& job, std::size_t position, std::int64_t number, Result& result);

  JobRun& job;
  const std::size_t position;
  const std::int64_t number;
  const Element& xml;
  Variables& variables;  // the job's
  Result& result;
  const bool came_true;  // the result before it

  // An option, with its variables expanded.
  std::string text(std::string_view tag, std::string_view fallback = {}) const;
  std::string word(std::string_view tag, std::string_view fallback = {}) const;
  // Text that is not a number is an error.
  std::int64_t integer(std::string_view tag, std::int64_t fallback) const;
  std::string password(std::string_view tag) const { return reveal_password(xml.text(tag), variables); }
  // An empty option is an error.
  fs::path path(std::string_view tag) const;
  fs::path path_of(std::string_view name) const;
  // Where to write the file, or with the flag `appends` what is added to it.
  fs::path draft_of(const fs::path& file, std::string_view appends, data::Drafts& drafts) const;
  // These tags of each <field>, expanded; or, if the flag `from_rows` is Y, the first values of each result row.
  std::vector<std::vector<std::string>> items(std::string_view from_rows, const std::vector<std::string>& tags) const;
  // The name with the date and time that the entry asks for. `tags` are of the date, the time, the flag for a format,
  // and the format.
  std::string dated(const std::string& name, const std::array<std::string_view, 4>& tags, bool before_extension,
                    Instant moment = wall_clock()) const;

  void log(Level level, std::string_view text) const;
  void add_file(const fs::path& path, std::string type = "GENERAL") const;
  // Makes the result false, which is no error.
  void deny(std::string_view reason) const;
  void add_error(std::string_view cause);
  bool has_failed() const { return failed_; }

  // Lets other branches run meanwhile. False at the limit, or if the job is stopped.
  bool wait_until(const std::function<bool()>& ready, Millis every, Millis limit) const;
  // By the options maximum_timeout, check_cycle_time and success_on_timeout. Returns whether it came.
  bool wait_for(std::string_view what, const std::function<bool()>& ready) const;

 private:
  bool failed_ = false;
};

// A regular expression that a whole name must match.
class Wildcard {
 public:
  // An empty `include` takes every name, and an empty `exclude` leaves none out.
  explicit Wildcard(const std::string& include, const std::string& exclude = {});
  bool takes(std::string_view name) const;

 private:
  std::optional<flow::Regex> include_;
  std::optional<flow::Regex> exclude_;
};

// Counts the files that an entry has dealt with, and judges by its option success_condition.
class Tally {
 public:
  Tally(Entry& entry, std::string_view limit_tag);

  // `work` returns whether it did anything, and throws for an error. It is not called once the entry is bound to fail.
  void attempt(const std::function<bool()>& work);
  // Returns how many were done.
  std::int64_t finish();

 private:
  Entry& entry_;
  std::string condition_;
  std::int64_t limit_;
  std::int64_t done_ = 0;
  std::int64_t errors_ = 0;
  bool broken_ = false;
};
Limit success_condition_limit();

// While it lives, the log also goes to the file that the entry names, if any.
class EntryLogFile {
 public:
  explicit EntryLogFile(Entry& entry);

 private:
  Fd file_;
  std::optional<Site::Listener> listener_;
};

// By name, in any letter case; an error if the row has no such field.
std::string field_text(const ResultRow& row, std::string_view field);

}  // namespace etl::kettle
