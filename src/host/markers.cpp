#include "host/markers.hpp"

#include "rows/values.hpp"

namespace etl::data {
namespace {

fs::path run_folder(const Home& home, const RunName& run) {
  if (run.job.find('/') != std::string::npos) fail("{} cannot name a job", shown(run.job));
  return home.root() / "var/steps" / (run.job + "." + run.date.compact());
}

}  // namespace

Marker::Marker(const Home& home, const LedgerKey& key)
    : path_(run_folder(home, {key.job, key.date}) /
            fmt::format("{}.{}.{}", key.generation, key.step, to_hex(key.delivery))) {}

std::optional<Attempt> Marker::find() const {
  if (!fs::exists(path_)) return std::nullopt;
  const Json content = Json::parse(read_file(path_));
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
    const auto entries = static_cast<std::int64_t>(fs::remove_all(run_folder(home, run)));
    removed += std::max<std::int64_t>(entries - 1, 0);
  }
  return removed;
}

}  // namespace etl::data
