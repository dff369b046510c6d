#include "runner/scripts.hpp"

#include <set>

#include "base/error.hpp"
#include "base/script_file.hpp"
#include "base/text.hpp"

namespace etl {

bool is_load_script(std::string_view name) { return name.ends_with("0100.pl") || name.ends_with("0100.sh"); }

Scripts::Scripts(const WorkOrder& order)
    : order_(order), listing_(fs::path(order.home) / "DATA/process" / order.listing) {
  const std::string prefix = to_lower(order.parameters.at("JOB"));
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(order.scripts, absent)) {
    const std::string name = entry.path().filename();
    const bool fits = name.starts_with(prefix) && (name.ends_with(".pl") || name.ends_with(".sh"));
    if (fits && name != kMergeScript && !entry.is_directory(absent)) names.insert(name);
  }
  if (names.empty()) {
    fail("the job has no \"steps\", and {} has no script {}*.pl or {}*.sh", order.scripts, prefix, prefix);
  }
  const auto add = [&](std::string_view name) {
    const ScriptFlaw flaw = name.ends_with(".pl") ? ScriptFlaw() : script_flaw(fs::path(order.scripts) / name);
    if (flaw.fatal && name != kMergeScript) throw Error(flaw.message);
    steps_.push_back({.number = static_cast<int>(steps_.size()) + 1,
                      .name = std::string(name),
                      .idempotent = order.scripts_idempotent});
  };
  if (fs::file_size(fs::path(order.scripts) / kMergeScript, absent) > 0 && !absent) add(kMergeScript);
  for (const std::string& name : names) add(name);
  provide_listing();
}

// Scripts spell out DATA/process, so they would take whatever has their files' names there.
void Scripts::provide_listing() const {
  if (order_.listing_path.empty()) {
    if (!fs::exists(listing_)) return write_file(listing_, "");
    if (!fs::is_empty(listing_))
      fail("the run has no delivery, but its scripts would read {}; move that file away", listing_.native());
  } else if (order_.listing_path != listing_) {
    fail("{} already had a file named {} or as one that it lists, and the scripts would read that; move it away",
         listing_.parent_path().native(), order_.listing);
  }
}

// The merging script may have rewritten the list.
std::vector<std::string> Scripts::data_files() const {
  std::vector<std::string> names;
  if (steps_[0].name != kMergeScript || !fs::exists(listing_)) {
    for (const InputFile& file : order_.files) names.push_back(file.path.filename());
    return names;
  }
  const std::string text = read_file(listing_);
  for (const std::string_view line : split(text, '\n')) {
    if (const auto words = split_words(line); !words.empty()) names.emplace_back(words[0]);
  }
  return names;
}

std::vector<std::string> Scripts::command(const OrderedStep& step) const {
  const std::string path = fs::path(order_.scripts) / step.name;
  if (step.name.ends_with(".pl")) return {"perl", path, order_.listing};
  // Only a shell runs a script that has no #! line. It parses none of the arguments.
  std::vector<std::string> argv{"/bin/sh", "-c", R"(exec "$0" "$@")", path};
  // It may run all the same, so its log only names the cause of what may follow.
  if (const ScriptFlaw flaw = script_flaw(path); !flaw.message.empty()) {
    argv[2] = R"(printf '%s\n' "$1" >&2; shift; exec "$0" "$@")";
    argv.push_back(flaw.message);
  }
  if (step.name == kMergeScript) {
    argv.push_back(order_.listing);
    return argv;
  }
  if (!is_load_script(step.name)) argv.push_back(order_.key.date.iso());
  for (std::string& name : data_files()) argv.push_back(std::move(name));
  return argv;
}

fs::path Scripts::log_of(const OrderedStep& step) const {
  return fs::path(order_.log).parent_path() / fmt::format("{}.{}.log", step.name, order_.session);
}

}  // namespace etl
