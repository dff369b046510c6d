#include "legacy/rig/sample_site.hpp"

#include <random>

#include "base/text.hpp"

namespace etl::test {
namespace {

constexpr const char* kPerlScript = R"(#!/usr/bin/perl
open(STDERR, ">&STDOUT");
my $home = $ENV{AUTO_HOME};
my ($system, $job, $script) = $0 =~ m{APP/(\w+)/(\w+)/bin/(.+)$};
my $txdate = substr($ARGV[0], length($ARGV[0]) - 12, 8);
sub note { open(my $out, '>>', "$home/trace") or die $!; print $out "$system.$job $script $_[0]\n"; close($out) }
note("@ARGV begins");
open(my $control, '<', "$home/DATA/process/$ARGV[0]") or die "no control file: $!";
my $rows = '';
while (<$control>) {
  my ($name) = split or next;
  open(my $data, '<', "$home/DATA/process/$name") or die "no $name: $!";
  chomp(my $row = <$data>);
  $rows .= " $row";
}
note("$txdate into $ENV{AUTO_DATADB}$rows");
exit(0);
)";

constexpr const char* kShellScript = R"(#!/bin/sh
folder=${0%/bin/*}
job=${folder##*/}
folder=${folder%/*}
me="${folder##*/}.$job ${0##*/} $*"
echo "$me begins" >>"$AUTO_HOME/trace"
case $0 in *0100.sh) ;; *) shift ;; esac
rows=
for name; do
  read -r row <"$AUTO_HOME/DATA/process/$name" || exit 12
  rows="$rows $row"
done
echo "$me into $AUTO_DATADB$rows" >>"$AUTO_HOME/trace"
)";

std::string listing_of(const OldFiles& files) {
  std::string text;
  for (const auto& [name, content] : files) text += fmt::format("{} {} 1\n", name, content.size());
  return text;
}

std::string old_listing_name(const OldJobRow& job, Date date) {
  return fmt::format("{}_{}_{}.dir", job.system, job.head, date.compact());
}

const char* yes_no(bool flag) { return flag ? "Y" : "N"; }

}  // namespace

SampleSite::SampleSite(int systems, Date first, Date last) : first_(first), last_(last) {
  for (int number = 0; number < systems; ++number) add_system(number);
}

void SampleSite::add_system(int number) {
  std::mt19937 random(number);
  const auto letter = [](int index) { return static_cast<char>('A' + index % 26); };
  const std::string system{letter(number / 676), letter(number / 26), letter(number)};
  const auto add = [&](const std::string& name, const std::vector<std::string>& endings,
                       std::vector<int> frequency = {0}) -> OldJobRow& {
    OldJobRow& job = model.jobs[system + "." + name] = {system, name, system + "_" + name, name};
    for (const std::string& ending : endings) job.scripts.push_back(to_lower(name) + ending);
    job.frequency = std::move(frequency);
    job.priority = static_cast<int>(random() % 100);
    return job;
  };
  const auto follow = [](OldJobRow& job, OldJobRow& upstream, bool depends) {
    upstream.streams.push_back(job.id());
    if (depends) job.dependencies.push_back(upstream.id());
  };

  OldJobRow& load = add("LOAD", {"0100.pl"});
  OldJobRow& trades = add("TRADES", {"0100.sh"}, {41, 42, 43, 44, 45});
  OldJobRow& rates = add("RATES", {"0090.sh", "0100.pl"}, {-1});
  OldJobRow& rare = add("RARE", {"0100.sh"});
  OldJobRow& book = add("BOOK", {"0200.sh"});
  OldJobRow& all = add("ALL", {});
  OldJobRow& weekly = add("WEEKLY", {"0200.pl", "0300.sh"}, {45});
  OldJobRow& monthly = add("MONTHLY", {"0200.pl"}, {-1});
  OldJobRow& listed = add("LISTED", {"0200.sh"});
  OldJobRow& off = add("OFF", {"0200.sh"});
  OldJobRow& clock = add("CLOCK", {"0200.pl"}, {15});
  OldJobRow& mixer = add("MIXER", {"0200.sh"}, {43});
  load.head = "CDR_IN";
  weekly.head = "WK";
  follow(book, load, true);
  load.related.push_back(book.id());
  follow(add("ODD", {"0200.sh"}, {41 + number % 5, 46}), trades, false);
  follow(add("MID", {"0200.sh"}, {1, 15, -1}), trades, true);
  all.type = 'V';
  for (OldJobRow* child : {&trades, &book}) {
    all.children[child->id()] = false;
    child->heads.push_back(all.id());
  }
  trades.auto_off = true;
  follow(weekly, all, false);
  weekly.dependencies.push_back(book.id());
  follow(monthly, book, true);
  monthly.dependencies.push_back(rates.id());
  if (number > 0) monthly.dependencies.push_back(systems_.back() + ".BOOK");
  follow(listed, load, false);
  for (Date date = first_ + number % 6; date <= last_; date = date + 6) listed.calendar[date] = false;
  off.enabled = false;
  follow(off, load, true);
  follow(add("BEHIND_OFF", {"0200.sh"}), off, true);
  follow(mixer, load, false);
  mixer.dependencies.push_back(rare.id());

  clock.by_clock = true;
  clock.type = number % 10 == 0 ? 'D' : "WM9"[number % 3];
  clock.mask = clock.type == 'W' ? "YNNYNNN" : "NYNNNNNNNYNNNNNNNNNNNNNNNNNNNNN";
  clock.end_of_month = true;
  clock.listed_days = {first_ + 2, last_ - 20, last_ - 3};
  clock.last_fired = first_;
  clock.dependencies.push_back(book.id());
  systems_.push_back(system);
}

std::vector<OldRun> SampleSite::deliveries(Date date) const {
  std::vector<OldRun> all;
  int number = 0;
  for (const std::string& system : systems_) {
    const auto send = [&](const std::string& job, int files) {
      OldRun& delivery = all.emplace_back(OldRun{system + "." + job, date});
      for (int i = 1; i <= files; ++i) {
        const std::string name = fmt::format("{}_{}_{}_{}.dat", system, job, date.compact(), i);
        delivery.files[name] = "row|of|" + name + "\n";
      }
    };
    ++number;
    send("LOAD", 1);
    // Some senders also deliver on days that the frequency does not allow.
    if (date.weekday() <= 5 || number % 7 == 0) send("TRADES", 2);
    if (date == date.month_end()) send("RATES", 1);
    if ((date.days + number) % 6 == 0 || date == last_) send("RARE", 1);
  }
  return all;
}

void SampleSite::begin_night(Date date) {
  for (OldRun& delivery : deliveries(date)) model.receive.push_back(std::move(delivery));
  model.fire_time_triggers(date + 1);
}

void SampleSite::write_definition(OldRepository& repository, const OldJobRow& job) const {
  const auto add = [&](const char* table, const auto&... values) {
    repository.add(table, job.system, job.name, values...);
  };
  // Comparisons in the repository ignore case.
  const auto link = [&](const char* table, const std::vector<std::string>& others, const char* flag) {
    for (const std::string& other : others) add(table, to_lower(other.substr(0, 3)), to_lower(other.substr(4)), flag);
  };
  const std::string last = job.last_date ? job.last_date->iso() : "";
  add("ETL_Job", fmt::format("{}", fmt::join(job.frequency, ",")), job.type, job.enabled ? 1 : 0, job.status, last,
      job.session, "", "", 0, yes_no(job.auto_off), yes_no(!job.calendar.empty()), "Y", yes_no(job.by_clock),
      job.priority, job.priority % 2 == 0 ? "ETL1" : "ETL2", "\xE4\xBD\x9C\xE4\xB8\x9A \"" + job.name + "\"");
  repository.add("ETL_Job_Source", job.source + "  ", job.system, job.name, job.head, 0, job.name == "LOAD" ? 1 : 0, 23,
                 30, 1);
  link("ETL_Job_Dependency", job.dependencies, "1");
  link("ETL_Job_Stream", job.streams, "1");
  link("ETL_RelatedJob", job.related, "0");
  if (job.name == "ODD") link("ETL_Job_Dependency", {job.system + ".OFF"}, "0");
  if (job.name == "MID") link("ETL_Job_Stream", {job.system + ".ODD"}, "0");
  if (job.name == "WEEKLY") {
    add("ETL_Job_TimeWindow", "N", 22, 5);
  } else if (job.name != "MID") {
    add("ETL_Job_TimeWindow", "Y", job.name == "MONTHLY" ? 6 : 0, 23);
  }
  if (!job.children.empty()) repository.add("ETL_Job_Group", job.id(), job.system, job.name, "Y");
  for (const auto& [child, flag] : job.children)
    repository.add("ETL_Job_GroupChild", job.id(), job.system, child.substr(4), 1, yes_no(flag), "N");
  std::map<int, int> in_year;
  for (const auto& [date, flag] : job.calendar)
    add("DataCalendar", date.year(), ++in_year[date.year()], date.month(), date.day(), yes_no(flag));
  if (job.name == "LOAD") add("ETL_Notification", 1, "G", "night", "", "F", "N", "Y", "N");
  if (!job.by_clock) return;
  add("ETL_TimeTrigger", job.type, 0, 0, 1, job.last_fired->compact(), 0);
  if (job.type == 'W') add("ETL_TimeTrigger_Weekly", job.mask);
  if (job.type == 'M') add("ETL_TimeTrigger_Monthly", job.mask, yes_no(job.end_of_month));
  for (const Date day : job.listed_days) add("ETL_TimeTrigger_Calendar", day.days, day.year(), day.month(), day.day());
}

void SampleSite::write_history(OldRepository& repository, const OldRun& run, bool done) const {
  const OldJobRow& job = model.jobs.at(run.job);
  const auto add = [&](const char* table, const auto&... values) {
    repository.add(table, job.system, job.name, run.session, values...);
  };
  const std::string start = (run.date + 1).iso() + " 01:02:03";
  const std::string end = (run.date + 1).iso() + " 01:04:05";
  const std::string folder = done ? fmt::format("complete/{}/{}", job.system, (run.date + 1).compact()) : "queue";
  for (const auto& [name, content] : run.files)
    add("ETL_Received_File", name, content.size(), 1, start, start, "/ETL/DATA/" + folder, 1);
  if (!done) return;
  add("ETL_Job_Status", run.date.iso(), start, end, "Done", run.files.size());
  for (const std::string& script : job.scripts) add("ETL_Job_Log", script, run.date.iso(), start, end, 0);
  if (!run.files.empty()) add("ETL_Record_Log", end, run.files.size(), 0, 0, 0, 0, 0, 0, 0, 0);
}

void SampleSite::write_repository(OldRepository& repository) const {
  for (const std::string& system : systems_) repository.add("ETL_Sys", system, "System " + system, 0, 90, 400);
  repository.add("ETL_Server", "ETL1", "", "192.0.2.1", 6346, 0);
  repository.add("ETL_Server", "ETL2", "", "192.0.2.2", 6346, 0);
  repository.add("ETL_User", "OPERATOR", "operator@example.com", "", 1);
  repository.add("ETL_GroupMember", "operator", "NIGHT");
  for (const auto& entry : model.jobs) write_definition(repository, entry.second);
  for (const OldRun& run : model.runs) write_history(repository, run, true);
  for (const OldRun& run : model.queue) write_history(repository, run, false);
  int number = 0;
  for (const OldRun& run : model.job_queue)
    repository.add("ETL_Job_Queue", "ETL1", ++number, run.job.substr(0, 3), run.job.substr(4), run.date.iso());
  repository.execute("ALTER TABLE ETL_Job ADD RetryCount INTEGER");
}

std::vector<std::pair<std::string, std::string>> SampleSite::files_to_send(const OldRun& delivery) const {
  std::vector<std::pair<std::string, std::string>> files(delivery.files.begin(), delivery.files.end());
  files.emplace_back("dir." + model.jobs.at(delivery.job).source + delivery.date.compact(), listing_of(delivery.files));
  return files;
}

void SampleSite::write_folders(const Home& home) const {
  for (const OldRun& run : model.queue) {
    for (const auto& [name, content] : run.files) write_file(home.area(Area::Queue) / name, content);
    write_file(home.area(Area::Queue) / old_listing_name(model.jobs.at(run.job), run.date), listing_of(run.files));
  }
  for (const OldRun& run : model.receive) {
    for (const auto& [name, content] : files_to_send(run)) write_file(home.area(Area::Receive) / name, content);
  }
}

void SampleSite::write_scripts(const Home& home) const {
  for (const auto& [id, job] : model.jobs) {
    const fs::path folder = home.app() / job.system / job.name / "bin";
    for (const std::string& script : job.scripts) {
      fs::create_directories(folder);
      write_file(folder / script, script.ends_with(".pl") ? kPerlScript : kShellScript);
      fs::permissions(folder / script, fs::perms::owner_all);
    }
  }
}

std::vector<std::string> SampleSite::trace_of(const OldRun& run) const {
  const OldJobRow& job = model.jobs.at(run.job);
  std::vector<std::string> names;
  std::string rows;
  for (const auto& [name, content] : run.files) {
    names.push_back(name);
    rows += " " + std::string(trim(content));
  }
  std::vector<std::string> lines;
  for (const std::string& script : job.scripts) {
    const bool perl = script.ends_with(".pl");
    std::vector<std::string> arguments = perl ? std::vector{old_listing_name(job, run.date)} : names;
    if (!perl && !script.ends_with("0100.sh")) arguments.insert(arguments.begin(), run.date.iso());
    lines.push_back(fmt::format("{} {} {} begins", run.job, script, join(arguments, " ")));
    lines.push_back(
        fmt::format("{} {} {} into PDATA{}", run.job, script, perl ? run.date.compact() : join(arguments, " "), rows));
  }
  return lines;
}

}  // namespace etl::test
