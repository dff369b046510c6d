#include "legacy/old_spool.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "intake/digest.hpp"
#include "schedule/date_set.hpp"
#include "spool/control_file.hpp"

namespace etl::legacy {
namespace {

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  if (!fs::is_directory(folder)) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

fs::path folder_of(Area area) { return fs::path("DATA") / area_name(area); }

class SpoolSearch {
 public:
  SpoolSearch(const OldSite& site, const Home& home) : site_(site), root_(home.root()) {
    for (const OldJob& job : site.jobs) {
      for (const OldSource& source : job.sources) by_head_.try_emplace(job.system + "_" + source.head, &job, &source);
    }
  }

  FoundDeliveries search() {
    for (const Area area : {Area::Queue, Area::Process}) {
      for (const std::string& name : names_in(root_ / folder_of(area))) {
        left_[folder_of(area) / name] = "no control file that is adopted lists it";
        consider(area, folder_of(area), name);
      }
    }
    search_errors();
    for (Delivery& delivery : candidates_) adopt(delivery);
    for (const auto& [path, reason] : left_) site_.report.add("left_in_place", escape_bytes(path.native()), reason);
    return std::move(found_);
  }

 private:
  void search_errors() {
    std::set<std::string> systems;
    for (const OldJob& job : site_.jobs) {
      if (job.has_failed()) systems.insert(job.system);
    }
    for (const std::string& system : systems) {
      const fs::path folder = folder_of(Area::Error) / system;
      const std::set<std::string> days = names_in(root_ / folder);
      for (const std::string& day : std::views::reverse(days)) {
        for (const std::string& name : names_in(root_ / folder / day)) consider(Area::Error, folder / day, name);
      }
    }
  }

  // The name is <SYS>_<HEAD>_<YYYYMMDD>.dir.
  void consider(Area area, const fs::path& folder, const std::string& name) {
    constexpr std::size_t kTail = 13;
    if (name.size() <= kTail || !to_lower(name).ends_with(".dir")) return;
    const auto leave = [&](const std::string& reason) {
      if (area != Area::Error) left_[folder / name] = reason;
    };
    const auto owner = by_head_.find(to_upper(name.substr(0, name.size() - kTail)));
    const std::optional<Date> date = Date::try_parse(name.substr(name.size() - kTail + 1, 8));
    if (owner == by_head_.end()) return leave("no source has that system and Conv_File_Head");
    if (date < kEarliestDate || date > kLatestDate) return leave("its date is impossible");
    const auto [job, source] = owner->second;
    if (date <= job->done_through()) return leave(fmt::format("{} has done that date or a later one", job->name));
    if (area != Area::Queue && (date != job->last_date || !job->has_failed()))
      return leave(fmt::format("{} is not running that date", job->name));
    if (!seen_.emplace(source, *date).second) return leave("another file stands for that source and date");

    Delivery delivery{.source = source->name,
                      .date = date,
                      .job = static_cast<std::int32_t>(site_.place_of(*job)),
                      .listing = name,
                      .area = area,
                      .folder = folder,
                      .note = folder / name};
    if (const std::string defect = read_listing(delivery); !defect.empty()) return give_up(delivery, defect);
    for (const DeliveredFile& file : delivery.files) ++claims_[delivery.folder / file.name];
    candidates_.push_back(std::move(delivery));
  }

  // Returns what is wrong, if anything.
  std::string read_listing(Delivery& delivery) const try {
    const ControlFile control = ControlFile::parse(read_file(root_ / delivery.note, kLargestControlFile));
    if (!control.defect.empty()) return control.defect;
    // The old master moved the data first.
    const auto is_in_process = [&](const ControlLine& line) {
      return !FileState::of(root_ / delivery.folder / line.name) &&
             FileState::of(root_ / folder_of(Area::Process) / line.name);
    };
    if (delivery.area == Area::Queue && !control.lines.empty() && std::ranges::all_of(control.lines, is_in_process)) {
      delivery.area = Area::Process;
      delivery.folder = folder_of(Area::Process);
    }
    for (const ControlLine& line : control.lines) {
      const auto state = FileState::of(root_ / delivery.folder / line.name);
      if (!state || !state->regular) return escape_bytes(line.name) + " is not there";
      if (line.bytes >= 0 && line.bytes != state->bytes)
        return fmt::format("{} has {} bytes, not {}", escape_bytes(line.name), state->bytes, line.bytes);
      // It was accepted without its records being counted, and is not turned away now.
      delivery.files.push_back({line.name, state->bytes, line.records, true, "", state->modified});
    }
    return {};
  } catch (const Error& error) {
    return error.what();
  }

  void give_up(const Delivery& delivery, const std::string& reason) {
    left_[delivery.note] = reason + "; send the delivery again";
    found_.damaged.emplace(*delivery.job, *delivery.date);
  }

  void adopt(Delivery& delivery) {
    for (DeliveredFile& file : delivery.files) {
      const fs::path path = delivery.folder / file.name;
      if (claims_[path] > 1) return give_up(delivery, "another control file also lists " + escape_bytes(file.name));
      const Digest digest = digest_file(root_ / path, -1, true);
      if (!digest.problem.empty()) fail("{}", digest.problem);
      file.hash = digest.hash;
    }
    left_.erase(delivery.note);
    for (const DeliveredFile& file : delivery.files) left_.erase(delivery.folder / file.name);
    found_.adopted[{*delivery.job, *delivery.date}].push_back(delivery);
  }

  const OldSite& site_;
  fs::path root_;
  std::map<std::string, std::pair<const OldJob*, const OldSource*>> by_head_;
  std::set<std::pair<const OldSource*, Date>> seen_;
  std::vector<Delivery> candidates_;
  std::map<fs::path, int> claims_;
  std::map<fs::path, std::string> left_;
  FoundDeliveries found_;
};

// Its lock files outlive their processes, whose ids are used again.
bool is_old_program(const fs::path& lock) try {
  const std::optional<std::int64_t> pid = parse_integer(trim(read_file(lock, 100)));
  const std::string command = pid ? read_file(fmt::format("/proc/{}/cmdline", *pid)) : "";
  return std::ranges::any_of(split(command, '\0'), [](std::string_view word) {
    return word.ends_with(".pl") && fs::path(word).filename().native().starts_with("etl");
  });
} catch (const Error&) {
  return false;
}

}  // namespace

FoundDeliveries find_deliveries(const OldSite& site, const Home& home) { return SpoolSearch(site, home).search(); }

void require_old_daemons_stopped(const Home& home) {
  for (const std::string& name : names_in(home.lock())) {
    if (name.ends_with(".lock") && is_old_program(home.lock() / name))
      fail("ETL Automation is still running, as {} shows; stop it and let its jobs end", (home.lock() / name).native());
  }
}

}  // namespace etl::legacy
