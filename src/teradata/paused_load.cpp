#include "teradata/paused_load.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <set>

#include "base/copying.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"

namespace etl::data {
namespace {

std::string this_attempt() { return environment_value("ETL_ATTEMPT"); }

std::string state_of(const fs::path& path) {
  if (!fs::is_regular_file(path)) return {};
  return fmt::format("{} {}", fs::file_size(path), fs::last_write_time(path).time_since_epoch().count());
}

}  // namespace

PausedLoad::PausedLoad(Tool& tool, const std::string& table) : tool_(tool) {
  const SeenRows::Hash hash = SeenRows::hash_of(tool.connection_name + "\n" + table);
  const fs::path parent = tool.home.root() / "var/fastload";
  fs::create_directories(parent);
  folder_ = parent / fmt::format("{:016x}{:016x}", hash.high, hash.low);
  lock_ = open_file(folder_.native() + ".lock", O_RDWR | O_CREAT);
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) fail("another FastLoad is loading {}", table);
  if (fs::exists(folder_ / "calls.json")) calls_ = Json::parse(read_file(folder_ / "calls.json"));
}

bool PausedLoad::is_our_own() const {
  return !this_attempt().empty() && !calls_.empty() && calls_.back().at("attempt") == this_attempt();
}

// A delivery's file stays as it is while its job runs. Any other may be reused for the next call.
Json PausedLoad::keep(const fs::path& path, std::size_t number) const {
  fs::path kept = fs::weakly_canonical(fs::absolute(path));
  if (fs::exists(path) &&
      (!fs::is_regular_file(path) || kept.parent_path() != fs::weakly_canonical(tool_.home.area(Area::Process)))) {
    kept = folder_ / fmt::format("{}.{}", calls_.size(), number);
    const Fd input = open_file(path, O_RDONLY);
    copy_durably(input, path, open_file(kept, O_WRONLY | O_CREAT | O_TRUNC), kept);
  }
  Json file;
  file["path"] = escape_bytes(kept.native());
  file["state"] = state_of(kept);
  return file;
}

void PausedLoad::add(const LoadTask& task) {
  make_folders_durably(folder_);
  Json call;
  call["attempt"] = this_attempt();
  call["script"] = task.source;
  call["encoding"] = tool_.out.file_encoding();
  call["files"] = Json::array();
  std::string missing;
  for (const Import& import : task.imports) {
    call["files"].push_back(keep(tool_.out.path_of(import.feed.path), call["files"].size()));
    if (call["files"].back().value("state", "").empty()) missing = import.feed.path;
  }
  calls_.push_back(std::move(call));
  write_file_durably(folder_ / "calls.json", dump_json(calls_));
  if (!missing.empty()) fail("there is no file {}", missing);
}

std::vector<InsertSource::Part> PausedLoad::parts(const LoadTask& last) const {
  std::vector<InsertSource::Part> parts;
  std::set<std::string> missing;
  const auto take = [&](const Import& import, const fs::path& path, const std::string& encoding) {
    parts.push_back({{import.feed, path, encoding}, import.labels[0].statements[0]});
    missing.erase(import.feed.path);
  };
  for (const Json& call : calls_) {
    const LoadTask task = std::get<LoadTask>(parse_fastload(call.at("script").get<std::string>()).at(0).work);
    for (std::size_t i = 0; i < task.imports.size(); ++i) {
      const Json& file = call.at("files").at(i);
      const fs::path path = unescape_bytes(file.at("path").get<std::string>());
      if (file.value("state", "").empty()) {
        missing.insert(task.imports[i].feed.path);
      } else if (file.at("state") == state_of(path)) {
        take(task.imports[i], path, call.at("encoding"));
      } else {
        fail("{} has changed or gone since the job paused; drop the error tables to start anew",
             task.imports[i].feed.path);
      }
    }
  }
  for (const Import& import : last.imports)
    take(import, tool_.out.path_of(import.feed.path), tool_.out.file_encoding());
  if (!missing.empty())
    fail("{} was missing when the job paused; give it again, or drop the error tables to start anew", *missing.begin());
  return parts;
}

void PausedLoad::forget() {
  calls_ = Json::array();
  if (fs::remove(folder_ / "calls.json")) sync_path(folder_);
  fs::remove_all(folder_);
}

}  // namespace etl::data
