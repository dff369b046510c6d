// The entries that copy and move files.

#include "base/text.hpp"
#include "kettle_jobs/file_work.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

constexpr std::array<std::string_view, 4> kDateTags{"add_date", "add_time", "SpecifyFormat", "date_time_format"};
constexpr std::string_view kUniqueMask = "ddMMyyyy_HHmmssSSS";

// One line of the entry's list.
struct Carriage {
  Carriage(const Entry& entry, const std::vector<std::string>& item)
      : source(entry.path_of(unmarked(item[0]))), target(entry.path_of(unmarked(item[1]))), wildcard(item[2]) {
    const bool to_file = entry.xml.flag("destination_is_a_file");
    if (!fs::exists(source)) fail("there is no file {}", source.native());
    if (to_file && fs::is_directory(source)) fail("{} is a folder, but the destination is a file", source.native());
    require_folder(to_file ? target.parent_path() : target, entry.xml.flag("create_destination_folder"));
  }

  // Spoon puts EMPTY_SOURCE_URL-0- and the like in front.
  static std::string unmarked(const std::string& name) {
    const bool marked = name.starts_with("EMPTY_SOURCE_URL-") || name.starts_with("EMPTY_DEST_URL-");
    return marked ? name.substr(name.find('-', name.find('-') + 1) + 1) : name;
  }

  std::vector<fs::path> files(const Entry& entry) const {
    return files_at(source, Wildcard(wildcard), entry.xml.flag("include_subfolders"));
  }

  std::vector<fs::path> whole_folders(const Entry& entry, std::string_view flag) const {
    const bool wanted = entry.xml.flag(flag) && entry.xml.flag("include_subfolders") && wildcard.empty();
    return wanted && fs::is_directory(source) ? folders_in(source) : std::vector<fs::path>();
  }

  fs::path destination(const fs::path& file) const {
    if (file != source) return target / file.lexically_relative(source);
    return fs::is_directory(target) ? target / file.filename() : target;
  }

  fs::path source;
  fs::path target;
  std::string wildcard;
};

std::vector<std::vector<std::string>> carriage_items(const Entry& entry) {
  auto items = entry.items("arg_from_previous", {"source_filefolder", "destination_filefolder", "wildcard"});
  std::erase_if(items, [](const auto& item) { return item[0].empty() || item[1].empty(); });
  return items;
}

void copy_item(const Entry& entry, const Carriage& carriage) {
  const std::vector<fs::path> files = carriage.files(entry);
  for (const fs::path& folder : carriage.whole_folders(entry, "copy_empty_folders"))
    make_folders_durably(carriage.destination(folder));
  for (const fs::path& file : files) {
    data::throw_if_cancelled();
    const fs::path target = carriage.destination(file);
    if (fs::exists(target) && !entry.xml.flag("overwrite_files")) continue;
    copy_whole(file, target);
    if (entry.xml.flag("remove_source_files")) fs::remove(file);
    if (entry.xml.flag("add_result_filesname")) entry.add_file(target);
  }
}

void run_copy_files(Entry& entry) {
  const Aside aside(entry.job);
  for (const auto& item : carriage_items(entry)) {
    try {
      copy_item(entry, Carriage(entry, item));
    } catch (const std::exception& error) {
      entry.add_error(error.what());
    }
  }
}

// Where a file goes whose place is taken; empty if it stays.
fs::path other_place(const Entry& entry, const fs::path& target) {
  const bool before_extension = entry.xml.flag("AddMovedDateBeforeExtension");
  std::string rule = to_lower(entry.xml.word("iffileexists"));
  fs::path place = target;
  if (rule == "move_file") {
    const fs::path folder = entry.path("destinationFolder");
    require_folder(folder, entry.xml.flag("create_move_to_folder"));
    place = folder / entry.dated(target.filename(),
                                 {"add_moved_date", "add_moved_time", "SpecifyMoveFormat", "moved_date_time_format"},
                                 before_extension);
    if (!fs::exists(place)) return place;
    rule = to_lower(entry.xml.word("ifmovedfileexists"));
  }
  if (rule == "fail") fail("{} exists", place.native());
  if (rule == "unique_name") return unused_name(place, kUniqueMask, before_extension);
  return rule == "overwrite_file" ? place : fs::path();
}

bool move_one(const Entry& entry, const Carriage& carriage, const fs::path& file) {
  fs::path target = carriage.destination(file);
  if (file != carriage.source && entry.xml.flag("DoNotKeepFolderStructure")) target = carriage.target / file.filename();
  target.replace_filename(entry.dated(target.filename(), kDateTags, entry.xml.flag("AddDateBeforeExtension")));
  const bool real = !entry.xml.flag("simulate");
  if (fs::exists(target)) {
    if (fs::equivalent(file, target)) fail("{} would be moved onto itself", file.native());
    if (same_name(entry.xml.word("iffileexists"), "delete_file")) return !real || fs::remove(file);
    target = other_place(entry, target);
    if (target.empty()) return false;
  }
  if (real) move_whole(file, target);
  if (entry.xml.flag("add_result_filesname")) entry.add_file(target);
  return true;
}

void run_move_files(Entry& entry) {
  const Aside aside(entry.job);
  Tally tally(entry, "nr_errors_less_than");
  for (const auto& item : carriage_items(entry)) {
    tally.attempt([&] {
      const Carriage carriage(entry, item);
      const std::vector<fs::path> folders = carriage.whole_folders(entry, "move_empty_folders");
      for (const fs::path& file : carriage.files(entry)) tally.attempt([&] { return move_one(entry, carriage, file); });
      for (auto folder = folders.rbegin(); folder != folders.rend() && !entry.xml.flag("simulate"); ++folder) {
        if (!entry.xml.flag("DoNotKeepFolderStructure")) make_folders_durably(carriage.destination(*folder));
        if (fs::is_empty(*folder)) fs::remove(*folder);
      }
      return false;
    });
  }
  entry.result.lines.written = tally.finish();
}

void process_result_file(const Entry& entry, const fs::path& file, const std::string& action) {
  const auto unlist = [&] { std::erase_if(entry.result.files, [&](const auto& each) { return each.path == file; }); };
  if (!fs::exists(file)) fail("there is no file {}", file.native());
  if (action == "delete") {
    fs::remove(file);
    unlist();
    return;
  }
  const fs::path target = entry.path("destination_folder") /
                          entry.dated(file.filename(), kDateTags, entry.xml.flag("AddDateBeforeExtension"));
  if (fs::exists(target) && !entry.xml.flag("OverwriteFile")) return;
  action == "move" ? move_whole(file, target) : copy_whole(file, target);
  if (entry.xml.flag("RemovedSourceFilename")) unlist();
  if (entry.xml.flag("AddDestinationFilename")) entry.add_file(target);
}

void run_process_result_files(Entry& entry) {
  const std::string action = to_lower(entry.xml.word("action", "copy"));
  if (action != "delete") require_folder(entry.path("destination_folder"), entry.xml.flag("CreateDestinationFolder"));
  const bool some = entry.xml.flag("specify_wildcard");
  const Wildcard wildcard(some ? entry.text("wildcard") : "", some ? entry.text("wildcardexclude") : "");
  Tally tally(entry, "nr_errors_less_than");
  for (const ResultFile& file : std::vector(entry.result.files)) {
    if (wildcard.takes(file.path.filename().native()))
      tally.attempt([&] { return process_result_file(entry, file.path, action), true; });
  }
  entry.result.lines.written = tally.finish();
}

const EntryKinds kCopyEntries{
    {"COPY_FILES", "Copy files", run_copy_files},
    {"MOVE_FILES",
     "Move files",
     run_move_files,
     {success_condition_limit(),
      {"iffileexists", {"do_nothing", "overwrite_file", "unique_name", "delete_file", "move_file", "fail"}},
      {"ifmovedfileexists", {"do_nothing", "overwrite_file", "unique_name", "fail"}}}},
    {"COPY_MOVE_RESULT_FILENAMES",
     "Process result filenames",
     run_process_result_files,
     {success_condition_limit(), {"action", {"copy", "move", "delete"}}}}};

}  // namespace
}  // namespace etl::kettle
