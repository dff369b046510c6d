#include "intake/arrival.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/saved_text.hpp"
#include "base/text.hpp"

namespace etl {
namespace {

// A larger file is read on another thread, so that it delays no other source.
constexpr std::int64_t kLargestReadAtOnce = 256 << 10;

void add_defect(Arrival::Checked& checked, std::string defect) {
  if (checked.defect.empty()) checked.defect = std::move(defect);
}

bool is_control_file(const std::string& name) {
  const auto parsed = ControlName::parse(name, {});
  return parsed && !parsed->short_form;
}

// A name that will never come is mostly a near miss of one that has.
std::string near_miss(const std::string& name, const ReceiveFolder& folder) {
  if (const Lookalike* found = find_lookalike(name)) return "; the control file has " + found->advice();
  for (const std::string& other : {to_lower(name), to_upper(name)}) {
    if (folder.find(other) != nullptr) return fmt::format(", though {} has; letter case counts", escape_bytes(other));
  }
  const std::size_t begin = name.starts_with('"') ? 1 : 0;
  const std::string first = name.substr(begin, name.find_first_of("\",;|", begin) - begin);
  if (folder.find(first) == nullptr) return "";
  return fmt::format(", though {} has; a control file has spaces between its words, and no quotes",
                     escape_bytes(first));
}

}  // namespace

std::string Arrival::Checked::identity() const {
  std::string text = fmt::format("{} {} {}", control.bytes, control.modified, defect);
  for (const DeliveredFile& file : files) text += fmt::format("\n{} {} {}", file.bytes, file.modified, file.hash);
  return text;
}

std::set<fs::path> Arrival::Checked::paths_to_sync(const fs::path& folder) const {
  std::set<fs::path> paths{folder};
  if (!control.hash.empty()) paths.insert(folder / control.name);
  for (const DeliveredFile& file : files) {
    if (!file.hash.empty()) paths.insert(folder / file.name);
  }
  return paths;
}

const ControlFile& Arrival::content(const ReceiveFolder& folder) {
  const ReceiveFolder::Entry& entry = *folder.find(file_name_);
  if (read_state_ == entry.state && unreadable_.empty()) return content_;
  read_state_ = entry.state;
  readings_.clear();
  unreadable_.clear();
  content_ = {};
  if (static_cast<std::size_t>(entry.state.bytes) > kLargestControlFile) {
    content_.defect = fmt::format("the control file is larger than the limit of {} bytes", kLargestControlFile);
    return content_;
  }
  const fs::path path = folder.path() / file_name_;
  // It may only just have been created, and inotify would merge our opening of it with its writer's.
  if (entry.state.bytes == 0 && ::access(path.c_str(), R_OK) == 0) return content_;
  try {
    content_ = ControlFile::parse(read_file(path, kLargestControlFile));
  } catch (const Error& error) {
    unreadable_ = escape_bytes(error.what());
  }
  return content_;
}

Arrival::Checked Arrival::check(Surroundings& around, std::optional<bool> counts_lines) {
  const Millis now = steady_clock();
  const ReceiveFolder::Entry& entry = *around.folder.find(file_name_);
  Millis progress = entry.changed;
  for (const ControlLine& line : content_.lines) {
    if (const auto* data = around.folder.find(line.name)) progress = std::max(progress, data->changed);
  }
  const Millis give_up = progress + std::max(around.settings.grace, around.settings.settle);
  const Millis settled = entry.changed + around.settings.settle;
  if (!entry.renamed_in && now < settled) return {Wait{"its control file may still be being written", false, settled}};

  Checked checked{.defect = content_.defect,
                  .control = {.name = file_name_, .bytes = entry.state.bytes, .modified = entry.state.modified}};
  std::optional<Wait> wait;
  if (entry.open_for_writing) wait = {"its control file is still open for writing", true, give_up};
  if (!wait && !unreadable_.empty()) wait = {unreadable_, true, give_up};
  if (!wait && counts_lines) wait = wait_for_data(around, give_up);
  if (wait && now < wait->until) return {wait};
  if (wait) checked.defect = wait->reason;
  if (wait && around.settings.grace > 0)
    checked.defect += ", and nothing has changed for " + format_duration(around.settings.grace);
  if (content_.defect.empty() && unreadable_.empty() && !entry.open_for_writing) checked.control.hash = "understood";

  bool all_read = true;
  for (const ControlLine& line : content_.lines)
    all_read = describe_file(line, counts_lines.value_or(false), around, checked) && all_read;
  if (!all_read) return {Wait{"its files are being read"}};
  for (auto& [name, reading] : readings_) {
    const std::string problem = *reading.digest ? (*reading.digest)->problem : "";
    if (problem.empty()) continue;
    reading.state = {};
    if (now < give_up && counts_lines && checked.defect.empty()) return {Wait{problem, true, give_up}};
    add_defect(checked, problem);
  }
  if (!checked.defect.empty() || !counts_lines) {
    // A bad delivery must not carry off a file that another one lists.
    for (DeliveredFile& file : checked.files) file = around.claims[file.name] > 1 ? DeliveredFile{file.name} : file;
  }
  return checked;
}

std::optional<Arrival::Wait> Arrival::wait_for_data(const Surroundings& around, Millis give_up) const {
  std::optional<Wait> settling;
  for (const ControlLine& line : content_.lines) {
    const std::string name = escape_bytes(line.name);
    const ReceiveFolder::Entry* data = around.folder.find(line.name);
    if (data == nullptr) {
      if (FileState::of(around.folder.path() / line.name).value_or(FileState{.regular = true}).regular) {
        return Wait{name + " has not arrived" + near_miss(line.name, around.folder), true, give_up};
      }
      continue;
    }
    if (!data->state.regular || (line.bytes >= 0 && data->state.bytes > line.bytes)) continue;
    if (data->state.bytes < line.bytes)
      return Wait{fmt::format("{} has {} of {} bytes", name, data->state.bytes, line.bytes), true, give_up};
    if (data->open_for_writing) return Wait{name + " is still open for writing", false, give_up};
    const Millis settled = data->changed + around.settings.settle;
    if (line.bytes < 0 && steady_clock() < settled)
      settling = {name + " has no stated size, and may still be growing", false, settled};
  }
  return settling;
}

const Digest* Arrival::digest_of(const ControlLine& line, const FileState& state, Surroundings& around) {
  Reading& reading = readings_[line.name];
  if (!reading.digest || reading.state != state) {
    reading = {state, std::make_shared<std::optional<Digest>>()};
    const fs::path path = around.folder.path() / line.name;
    if (state.bytes <= kLargestReadAtOnce || around.loop == nullptr) {
      *reading.digest = digest_file(path, line.records, false);
    } else {
      const auto result = std::make_shared<Digest>();
      around.loop->in_background([result, path, records = line.records] { *result = digest_file(path, records, true); },
                                 [result, digest = reading.digest, notify = around.on_progress] {
                                   *digest = *result;
                                   if (result->problem.empty()) notify();
                                 });
    }
  }
  return *reading.digest ? &**reading.digest : nullptr;
}

// Returns false while the file is being read.
bool Arrival::describe_file(const ControlLine& line, bool counts_lines, Surroundings& around, Checked& checked) {
  const std::string name = escape_bytes(line.name);
  if (line.name == file_name_ || is_control_file(line.name)) {
    add_defect(checked, fmt::format("it lists the control file {} as data", name));
    return true;
  }
  DeliveredFile& file = checked.files.emplace_back(DeliveredFile{.name = line.name, .records = line.records});
  const ReceiveFolder::Entry* data = around.folder.find(line.name);
  if (data != nullptr) {
    file.bytes = data->state.bytes;
    file.modified = data->state.modified;
  }
  if (data == nullptr || !data->state.regular) {
    add_defect(checked, name + " is a symlink, a folder or a device, not a plain file");
    return true;
  }
  if (line.bytes >= 0 && file.bytes != line.bytes) {
    add_defect(checked, fmt::format("{} has {} bytes, but the control file states {}", name, file.bytes, line.bytes));
  }
  // Without a hash it cannot be accepted later either.
  if (file.bytes < line.bytes) return true;
  const Digest* digest = digest_of(line, data->state, around);
  if (digest == nullptr) return false;
  file.hash = digest->hash;
  file.counted = counts_lines && !digest->compressed;
  if (file.counted && digest->problem.empty() && line.records >= 0 && digest->lines != line.records) {
    add_defect(checked,
               fmt::format("{} has {} records, but the control file states {}", name, digest->lines, line.records));
  }
  return true;
}

}  // namespace etl
