#include "attempt/journal.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "step/protocol.hpp"

namespace etl {

NLOHMANN_JSON_SERIALIZE_ENUM(Ending, {{Ending::Unknown, "unknown"},
                                      {Ending::Done, "done"},
                                      {Ending::Failed, "failed"},
                                      {Ending::Interrupted, "interrupted"}})

JournalWriter JournalWriter::to_file(int file, fs::path folder) {
  JournalWriter writer(
      [file, folder = std::move(folder), named = false](const std::string& line, bool durably) mutable {
        write_all(file, line, folder);
        if (!durably) return;
        if (::fdatasync(file) != 0) fail_errno("cannot sync the result file in {}", folder.native());
        if (!std::exchange(named, true)) sync_path(folder);
      });
  writer.append({{"pid", ::getpid()}});
  return writer;
}

void JournalWriter::append(const Json& record, bool durably) try {
  sink_(dump_json(record) + "\n", durably);
} catch (const Error& error) {
  throw std::runtime_error(error.what());
}

void JournalWriter::step_began(const Json& report, const std::string& unrepeatable) {
  append({{"begin", report}, {"name", unrepeatable}}, !unrepeatable.empty());
}

void JournalWriter::step_ended(const Json& report) { append({{"step", report}}); }

void JournalWriter::end(Ending ending, const std::string& message) {
  append({{"end", ending}, {"message", message}, {"at", wall_clock()}}, true);
}

Journal Journal::read(const fs::path& path) {
  Journal journal;
  const std::string text = fs::exists(path) ? read_file(path) : "";
  for (const std::string_view line : split(text, '\n')) journal.add(line);
  return journal;
}

void Journal::add(std::string_view line) {
  const Json record = line.empty() ? Json() : Json::parse(line, nullptr, false);
  if (record.contains("pid")) pid = record["pid"];
  if (record.contains("node")) node = record["node"];
  if (record.contains("job")) job = record["job"];
  if (record.contains("begin")) {
    current = record["begin"];
    unrepeatable = record["name"];
  }
  if (record.contains("step")) {
    current = nullptr;
    const Json& report = steps.emplace_back(record["step"]);
    if (report["outcome"] == "done") {
      steps_done = report["number"];
      unrepeatable.clear();
    }
  }
  if (record.contains("end")) {
    ending = record["end"].get<Ending>();
    message = record["message"];
    ended = record["at"];
  }
}

void Journal::add_progress(const fs::path& progress_file) {
  if (current.is_object()) current.update(read_step_progress(progress_file, current["number"]));
}

}  // namespace etl
