#include "attempt/journal.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {

NLOHMANN_JSON_SERIALIZE_ENUM(Ending, {{Ending::Unknown, "unknown"},
                                      {Ending::Done, "done"},
                                      {Ending::Failed, "failed"},
                                      {Ending::Interrupted, "interrupted"}})

JournalWriter::JournalWriter(Fd file, fs::path folder) : file_(std::move(file)), folder_(std::move(folder)) {
  append({{"pid", ::getpid()}});
}

void JournalWriter::append(const Json& record, bool durably) try {
  write_all(file_.get(), dump_json(record) + "\n", folder_);
  if (!durably) return;
  if (::fdatasync(file_.get()) != 0) fail_errno("cannot sync the result file in {}", folder_.native());
  if (!std::exchange(name_synced_, true)) sync_path(folder_);
} catch (const Error& error) {
  throw std::runtime_error(error.what());
}

void JournalWriter::begin_unrepeatable(int step, const std::string& name) {
  append({{"begin", step}, {"name", name}}, true);
}

void JournalWriter::step_ended(const Json& report) { append({{"step", report}}); }

void JournalWriter::end(Ending ending, const std::string& message) {
  append({{"end", ending}, {"message", message}, {"at", wall_clock()}}, true);
}

Journal Journal::read(const fs::path& path) {
  Journal journal;
  const std::string text = fs::exists(path) ? read_file(path) : "";
  for (const std::string_view line : split(text, '\n')) {
    const Json record = line.empty() ? Json() : Json::parse(line, nullptr, false);
    if (record.contains("pid")) journal.pid = record["pid"];
    if (record.contains("begin")) journal.unrepeatable = record["name"];
    if (record.contains("step")) {
      const Json& report = journal.steps.emplace_back(record["step"]);
      if (report["outcome"] == "done") {
        journal.steps_done = report["number"];
        journal.unrepeatable.clear();
      }
    }
    if (record.contains("end")) {
      journal.ending = record["end"].get<Ending>();
      journal.message = record["message"];
      journal.ended = record["at"];
    }
  }
  return journal;
}

}  // namespace etl
