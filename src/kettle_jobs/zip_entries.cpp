// The entries that pack and unpack .zip files.

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "flow_files/zip_archive.hpp"
#include "formats/drafts.hpp"
#include "formats/limits.hpp"
#include "kettle_jobs/file_work.hpp"
#include "transfer/local_files.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

constexpr std::array<std::string_view, 4> kZipDateTags{"adddate", "addtime", "SpecifyFormat", "date_time_format"};
constexpr std::string_view kZipUniqueMask = "_yyyyMMdd_HHmmssSSS";

enum class IfZipExists : std::uint8_t { NewName, Append, Nothing, Fail };

// Both entries have the same codes for what happens to their sources: 1 deletes and 2 moves.
void dispose_of(const Entry& entry, const fs::path& file, std::string_view tag, const std::string& move_to) {
  if (entry.xml.integer(tag) == 1) fs::remove(file);
  if (entry.xml.integer(tag) == 2) move_whole(file, entry.path_of(move_to) / file.filename());
}

std::string last_parts(const fs::path& file, std::int64_t count) {
  const fs::path whole = file.relative_path();
  fs::path kept = file.filename();
  for (fs::path rest = whole.parent_path(); !rest.empty() && --count != 0; rest = rest.parent_path())
    kept = rest.filename() / kept;
  return kept;
}

void pack_files(const Entry& entry, const fs::path& source, const std::vector<fs::path>& files,
                const fs::path& archive) {
  constexpr std::array kLevels{0U, 6U, 9U, 1U};
  const std::int64_t depth = entry.xml.flag("isfromprevious") ? entry.integer("stored_source_path_depth", 1) : 1;
  const std::int64_t rate = entry.xml.integer("compressionrate", 1);
  std::vector<flow::ZipEntry> members;
  members.reserve(files.size());
  for (const fs::path& file : files)
    members.push_back(
        {.name = file == source ? last_parts(file, depth) : file.lexically_relative(source).native(), .file = file});
  // If sources are deleted once packed, the archive has the only copy of an earlier one.
  if (entry.xml.integer("afterzip") == 1 && fs::exists(archive)) {
    const flow::ZipArchive packed({.path = archive});
    for (const std::string& name : packed.entries()) {
      if (std::ranges::count(members, name, &flow::ZipEntry::name) > 0)
        fail("{} already has {}", archive.native(), name);
    }
  }
  flow::write_zip(archive, members, kLevels.at(rate >= 0 && rate <= 3 ? static_cast<std::size_t>(rate) : 1), true);
  sync_path(archive.parent_path());
}

// The item is the source, the wildcard, what to leave out, the archive, and where the sources go.
void zip_item(Entry& entry, const std::vector<std::string>& item) {
  const Element& xml = entry.xml;
  const fs::path source = entry.path_of(item[0]);
  fs::path archive = entry.path_of(item[3]);
  archive.replace_filename(entry.dated(archive.filename(), kZipDateTags, true));
  if (!fs::exists(source)) fail("there is no file {}", source.native());
  require_folder(archive.parent_path(), xml.flag("createparentfolder"));
  if (xml.integer("afterzip") == 2) require_folder(entry.path_of(item[4]), xml.flag("createMoveToDirectory"));
  const auto rule = static_cast<IfZipExists>(std::max<std::int64_t>(0, xml.integer("ifzipfileexists")));
  if (fs::exists(archive) && rule == IfZipExists::Fail) fail("{} exists", archive.native());
  if (fs::exists(archive) && rule == IfZipExists::NewName) archive = unused_name(archive, kZipUniqueMask, true);

  if (!fs::exists(archive) || rule == IfZipExists::Append) {
    // With subfolders Kettle matches the whole path.
    const bool subfolders = xml.flag("include_subfolders");
    const Wildcard wildcard(item[1], item[2]);
    std::vector<fs::path> files = files_at(source, Wildcard(""), subfolders);
    std::erase_if(files, [&](const fs::path& file) {
      return file == archive || (file != source && !wildcard.takes((subfolders ? file : file.filename()).native()));
    });
    if (files.empty()) fail("{} has no file to pack", source.native());
    pack_files(entry, source, files, archive);
    for (const fs::path& file : files) dispose_of(entry, file, "afterzip", item[4]);
  }
  if (xml.flag("addfiletoresult")) entry.add_file(archive);
}

void run_zip(Entry& entry) {
  const Aside aside(entry.job);
  std::vector<std::string> tags{"sourcedirectory", "wildcard", "wildcardexclude", "zipfilename", "movetodirectory"};
  if (!entry.xml.flag("isfromprevious")) {
    for (std::string& tag : tags) tag = entry.word(tag);
    return zip_item(entry, tags);
  }
  if (entry.xml.integer("afterzip") != 2) tags.pop_back();
  for (std::vector<std::string>& item : entry.items("isfromprevious", tags)) {
    item.resize(5);
    zip_item(entry, item);
  }
}

// Where a member goes whose place is taken; empty if it is left out.
fs::path place_of_member(const Entry& entry, const fs::path& target, std::uint64_t size) {
  const std::string rule = to_upper(entry.xml.word("iffileexists", "SKIP"));
  if (rule == "FAIL") fail("{} exists", target.native());
  if (rule == "UNIQ") return unused_name(target, kZipUniqueMask, true);
  const std::uint64_t present = fs::file_size(target);
  const bool smaller_wins = rule.find("SMALL") != std::string::npos;
  const bool bigger_wins = rule.starts_with("OVERWRITE_ZIP") && !smaller_wins;
  const bool wins = size == present ? rule.find("EQUAL") != std::string::npos
                                    : rule == "OVERWRITE_DIFF_SIZE" || (size < present ? smaller_wins : bigger_wins);
  return wins || rule == "OVERWRITE" ? target : fs::path();
}

// Archives made on Windows may have backslashes.
std::string member_path(const flow::ZipMember& member) {
  std::string name = member.name;
  std::ranges::replace(name, '\\', '/');
  return name;
}

void check_members(const fs::path& archive, const std::vector<flow::ZipMember>& members) {
  std::uint64_t room = data::most_unpacked(fs::file_size(archive));
  for (const flow::ZipMember& member : members) {
    const fs::path path = member_path(member);
    if (path.empty() || path.is_absolute() || std::ranges::count(path, "..") > 0)
      fail("{} holds \"{}\", which would lie outside the folder", archive.native(), escape_bytes(member.name));
    if (member.size > room) fail("{} {}", archive.native(), data::kUnpacksTooFar);
    room -= member.size;
  }
}

void unpack_member(const flow::ZipArchive& zip, const flow::ZipMember& member, const fs::path& file) {
  transfer::receive_file(file, [blocks = zip.open(member.name, member.size)](const transfer::Sink& sink) {
    for (std::string_view block = blocks(); !block.empty(); block = blocks()) {
      data::throw_if_cancelled();
      sink(block);
    }
    return true;
  });
}

void unzip_file(Entry& entry, const fs::path& archive) {
  const Element& xml = entry.xml;
  fs::path folder = entry.path("targetdirectory");
  if (xml.flag("rootzip")) folder /= archive.stem();
  const Wildcard wildcard(entry.text("wildcard"), entry.text("wildcardexclude"));
  const flow::ZipArchive zip({.path = archive});
  const std::vector<flow::ZipMember> members = zip.members();
  check_members(archive, members);
  data::Drafts drafts;
  std::vector<fs::path> written;
  for (const flow::ZipMember& member : members) {
    fs::path target = (folder / member_path(member)).lexically_normal();
    if (!target.has_filename()) {
      make_folders_durably(target.parent_path());
      continue;
    }
    // Kettle matches the member's whole address.
    if (!wildcard.takes(fmt::format("zip:file://{}!/{}", archive.native(), member.name))) continue;
    target.replace_filename(entry.dated(target.filename(), kZipDateTags, true,
                                        xml.flag("addOriginalTimestamp") ? member.modified * kSecond : wall_clock()));
    if (fs::exists(target)) target = place_of_member(entry, target, member.size);
    if (target.empty()) continue;
    const fs::path draft = drafts.add(written.emplace_back(target));
    unpack_member(zip, member, draft);
    if (xml.flag("setOriginalModificationDate")) {
      const std::chrono::system_clock::time_point moment{std::chrono::seconds(member.modified)};
      fs::last_write_time(draft, std::chrono::file_clock::from_sys(moment));
    }
  }
  drafts.publish();
  for (const fs::path& file : written) {
    if (xml.flag("addfiletoresult")) entry.add_file(file);
  }
  dispose_of(entry, archive, "afterunzip", entry.word("movetodirectory"));
}

void run_unzip(Entry& entry) {
  const Aside aside(entry.job);
  require_folder(entry.path("targetdirectory"), entry.xml.flag("createfolder"));
  if (entry.xml.integer("afterunzip") == 2)
    require_folder(entry.path("movetodirectory"), entry.xml.flag("create_move_to_directory"));
  std::vector<std::vector<std::string>> items{{entry.word("zipfilename"), entry.text("wildcardSource")}};
  if (entry.xml.flag("isfromprevious")) items = entry.items("isfromprevious", {"file", "wildcard"});
  if (items.empty()) fail("there is no result row");
  Tally tally(entry, "nr_limit");
  for (const auto& item : items) {
    const fs::path source = entry.path_of(item[0]);
    const auto archives = fs::is_directory(source) ? files_in(source, Wildcard(item[1]), false) : std::vector{source};
    for (const fs::path& archive : archives) tally.attempt([&] { return unzip_file(entry, archive), true; });
  }
  entry.result.lines.written = tally.finish();
}

const EntryKinds kZipEntries{
    {"ZIP_FILE",
     "Zip file",
     run_zip,
     {{"ifzipfileexists", {"-1", "0", "1", "2", "3"}}, {"afterzip", {"-1", "0", "1", "2"}}}},
    {"UNZIP",
     "Unzip file",
     run_unzip,
     {success_condition_limit(),
      {"afterunzip", {"-1", "0", "1", "2"}},
      {"iffileexists",
       {"SKIP", "OVERWRITE", "UNIQ", "FAIL", "OVERWRITE_DIFF_SIZE", "OVERWRITE_EQUAL_SIZE", "OVERWRITE_ZIP_BIG",
        "OVERWRITE_ZIP_BIG_EQUAL", "OVERWRITE_ZIP_BIG_SMALL", "OVERWRITE_ZIP_BIG_SMALL_EQUAL"}}}}};

}  // namespace
}  // namespace etl::kettle
