#include "host/markers.hpp"

#include "base/text.hpp"
#include "rows/values.hpp"
#include "step/shared_files.hpp"

namespace etl::data {
namespace {

fs::path run_folder(const Home& home, const RunName& run, bool shared) {
  if (run.job.find('/') != std::string::npos) fail("{} cannot name a job", shown(run.job));
  return (shared ? home.cluster() : home.root() / "var") / "steps" / (run.job + "." + run.date.compact());
}

}  // namespace

Marker::Marker(const Home& home, const LedgerKey& key)
    : local_(run_folder(home, {key.job, key.date}, false) /
             fmt::format("{}.{}.{}", key.generation, key.step, to_hex(key.delivery))),
      path_(run_folder(home, {key.job, key.date}, fs::exists(home.cluster())) / local_.filename()) {}

std::optional<Attempt> Marker::find() const {
  for (const fs::path& folder : {path_.parent_path().parent_path(), path_.parent_path()}) look_afresh(folder);
  const fs::path& path = fs::exists(path_) ? path_ : local_;
  if (!fs::exists(path)) return std::nullopt;
  const Json content = Json::parse(read_file(path));
  return Attempt{content.at("done").get<bool>(), content.at("counts").get<Counts>(), content.at("delivered")};
}

void Marker::write(const Attempt& attempt) const {
  Json content;
  content["done"] = attempt.done;
  content["counts"] = attempt.counts;
  content["delivered"] = attempt.delivered;
  make_folders_durably(path_.parent_path());
  write_file_durably(path_, dump_json(content));
}

std::int64_t forget_markers(const Home& home, const std::vector<RunName>& runs) {
  std::int64_t removed = 0;
  for (const RunName& run : runs) {
    for (const bool shared : {false, true}) {
      const fs::path folder = run_folder(home, run, shared);
      std::error_code absent_or_in_use;
      for (const fs::directory_entry& marker : fs::directory_iterator(folder, absent_or_in_use)) {
        const std::string name = marker.path().filename();
        // A marker's draft has a dot before its name.
        const std::string_view generation = split(name, '.')[name.starts_with('.') ? 1 : 0];
        if (parse_integer(generation) < run.generation_limit && fs::remove(marker)) ++removed;
      }
      fs::remove(folder, absent_or_in_use);
    }
  }
  return removed;
}

}  // namespace etl::data
