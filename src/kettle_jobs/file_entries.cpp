// The entries that look at, make and delete files and folders.

#include <fcntl.h>
#include <unistd.h>

#include <cmath>

#include "base/text.hpp"
#include "formats/drafts.hpp"
#include "formats/encoding.hpp"
#include "kettle_files/file_list.hpp"
#include "kettle_jobs/comparison.hpp"
#include "kettle_jobs/file_work.hpp"
#include "transfer/local_files.hpp"
#include "transfer/waiting.hpp"

namespace etl::kettle {
namespace {

void deny_unless_readable(const Entry& entry, const fs::path& file) {
  if (::access(file.c_str(), R_OK) != 0) entry.deny("there is no file " + file.native());
}

void run_files_exist(Entry& entry) {
  for (const auto& item : entry.items({}, {"name"})) deny_unless_readable(entry, entry.path_of(item[0]));
}

void run_wait_for_file(Entry& entry) {
  const fs::path file = entry.path("filename");
  if (!entry.wait_for(file.native(), [&] { return fs::exists(file); })) return;
  if (entry.xml.flag("file_size_check")) {
    const Millis cycle = std::max<std::int64_t>(entry.integer("check_cycle_time", 60), 1) * kSecond;
    transfer::Stillness stillness;
    entry.result.ok = entry.wait_until([&] { return stillness.holds({file}, cycle); }, cycle, transfer::kForever);
  }
  if (entry.xml.flag("add_filename_result") && fs::is_regular_file(file)) entry.add_file(file);
}

void run_folder_is_empty(Entry& entry) {
  const fs::path folder = entry.path("foldername");
  require_folder(folder, false);
  const Wildcard wildcard(entry.xml.flag("specify_wildcard") ? entry.text("wildcard") : "");
  if (!files_in(folder, wildcard, entry.xml.flag("include_subfolders")).empty())
    entry.deny(folder.native() + " is not empty");
}

void run_file_compare(Entry& entry) {
  const fs::path first = entry.path("filename1");
  const fs::path second = entry.path("filename2");
  if (!transfer::same_content(first, second)) entry.deny("the files differ");
  if (!entry.xml.flag("add_filename_result")) return;
  entry.add_file(first);
  entry.add_file(second);
}

std::vector<fs::path> measured_files(const Entry& entry) {
  std::vector<fs::path> files;
  const auto add = [&](const std::string& name, const std::string& wildcard, const std::string& subfolders) {
    const fs::path path = entry.path_of(name);
    if (!fs::exists(path)) fail("there is no file {}", path.native());
    std::ranges::move(files_at(path, Wildcard(wildcard), same_name(subfolders, "Y")), std::back_inserter(files));
  };
  const std::string source = to_lower(entry.xml.word("source_files"));
  if (source == "filenamesresult") {
    const Wildcard wildcard(entry.text("result_filenames_wildcard"));
    for (const ResultFile& file : entry.result.files) {
      if (wildcard.takes(file.path.filename().native()) && fs::exists(file.path)) files.push_back(file.path);
    }
  } else if (source == "previousresult") {
    for (const ResultRow& row : entry.result.rows) {
      const auto field = [&](const char* tag) { return entry.xml.has(tag) ? field_text(row, entry.word(tag)) : ""; };
      add(field("result_field_file"), field("result_field_wildcard"), field("result_field_includesubfolders"));
    }
  } else {
    for (const auto& item : entry.items({}, {"source_filefolder", "wildcard", "include_subFolders"}))
      add(item[0], item[1], item[2]);
  }
  return files;
}

void run_files_metrics(Entry& entry) {
  const bool counts = same_name(entry.xml.word("evaluation_type"), "count");
  const double unit = counts ? 1 : std::pow(1024, entry.xml.choice("scale", {"bytes", "kbytes", "mbytes", "gbytes"}));
  double total = 0;
  for (const fs::path& file : measured_files(entry)) total += counts ? 1 : static_cast<double>(fs::file_size(file));
  if (!number_passes(entry, total / unit, read_number)) entry.deny(fmt::format("it finds {}", total / unit));
}

void run_create_file(Entry& entry) {
  const fs::path file = entry.path("filename");
  if (!fs::exists(file)) {
    make_folders_durably(file.parent_path());
    open_file(file, O_WRONLY | O_CREAT);
  } else if (entry.xml.flag("fail_if_file_exists")) {
    entry.deny(file.native() + " exists");
  }
  if (entry.xml.flag("add_filename_result")) entry.add_file(file);
}

void run_create_folder(Entry& entry) {
  const fs::path folder = entry.path("foldername");
  if (!fs::exists(folder)) {
    make_folders_durably(folder);
  } else if (entry.xml.flag("fail_of_folder_exists")) {
    entry.deny(folder.native() + " exists");
  }
}

void run_write_to_file(Entry& entry) {
  const fs::path file = entry.path("filename");
  require_folder(file.parent_path(), entry.xml.flag("createParentFolder"));
  data::Encoding encoding(iconv_name(entry.word("encoding", "UTF-8")));
  const std::optional<std::string> bytes = encoding.encode(entry.text("content"));
  if (!bytes) fail("the text cannot be written in {}", encoding.name());
  data::Drafts drafts;
  transfer::receive_file(entry.draft_of(file, "appendFile", drafts),
                         [&](const transfer::Sink& sink) { return sink(*bytes), true; });
  drafts.publish();
}

void run_delete_file(Entry& entry) {
  const fs::path file = entry.path("filename");
  if (!fs::remove(file) && entry.xml.flag("fail_if_file_not_exists")) entry.deny("there is no file " + file.native());
}

void run_delete_files(Entry& entry) {
  for (const auto& item : entry.items("arg_from_previous", {"name", "filemask"})) {
    if (trim(item[0]).empty()) continue;
    const fs::path path = entry.path_of(item[0]);
    const bool subfolders = entry.xml.flag("include_subfolders");
    if (fs::is_directory(path) && (subfolders || item[1].empty())) require_deletable(entry, path);
    for (const fs::path& file : files_at(path, Wildcard(item[1]), subfolders)) fs::remove(file);
  }
}

void run_delete_folders(Entry& entry) {
  Tally tally(entry, "limit_folders");
  for (const auto& item : entry.items("arg_from_previous", {"name"})) {
    if (trim(item[0]).empty()) continue;
    tally.attempt([&] {
      const fs::path folder = entry.path_of(item[0]);
      if (!fs::exists(folder)) return true;
      require_folder(folder, false);
      require_deletable(entry, folder);
      return fs::remove_all(folder), true;
    });
  }
  entry.result.lines.deleted = tally.finish();
}

void run_add_result_files(Entry& entry) {
  if (entry.xml.flag("delete_all_before")) entry.result.files.clear();
  for (const auto& item : entry.items("arg_from_previous", {"name", "filemask"})) {
    const fs::path path = entry.path_of(item[0]);
    if (!fs::exists(path)) entry.add_error("there is no file " + path.native());
    for (const fs::path& file : files_at(path, Wildcard(item[1]), entry.xml.flag("include_subfolders")))
      entry.add_file(file);
  }
}

void run_delete_result_files(Entry& entry) {
  const bool some = entry.xml.flag("specify_wildcard");
  const Wildcard wildcard(some ? entry.text("wildcard") : "", some ? entry.text("wildcardexclude") : "");
  std::erase_if(entry.result.files,
                [&](const ResultFile& file) { return wildcard.takes(file.path.filename().native()); });
}

const EntryKinds kFileEntries{
    {"FILE_EXISTS", "File exists", [](Entry& entry) { deny_unless_readable(entry, entry.path("filename")); }},
    {"FILES_EXIST", "Checks if files exist", run_files_exist},
    {"WAIT_FOR_FILE", "Wait for file", run_wait_for_file},
    {"FOLDER_IS_EMPTY", "Check if a folder is empty", run_folder_is_empty},
    {"FILE_COMPARE", "File compare", run_file_compare},
    {"EVAL_FILES_METRICS",
     "Evaluate files metrics",
     run_files_metrics,
     {{"source_files", {"files", "filenamesresult", "previousresult"}},
      {"evaluation_type", {"size", "count"}},
      {"scale", {"bytes", "kbytes", "mbytes", "gbytes"}},
      number_condition_limit()}},
    {"CREATE_FILE", "Create file", run_create_file},
    {"CREATE_FOLDER", "Create a folder", run_create_folder},
    {"WRITE_TO_FILE", "Write to file", run_write_to_file},
    {"DELETE_FILE", "Delete file", run_delete_file},
    {"DELETE_FILES", "Delete files", run_delete_files},
    {"DELETE_FOLDERS", "Delete folders", run_delete_folders, {success_condition_limit()}},
    {"ADD_RESULT_FILENAMES", "Add filenames to result", run_add_result_files},
    {"DELETE_RESULT_FILENAMES", "Delete filenames from result", run_delete_result_files}};

}  // namespace
}  // namespace etl::kettle
