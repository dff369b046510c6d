#include "kettle_base/paths.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "base/codings.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "kettle_base/element.hpp"

namespace etl::kettle {
namespace {

bool starts_with_drive(std::string_view name) {
  return name.size() >= 2 && std::isalpha(static_cast<unsigned char>(name[0])) != 0 && name[1] == ':' &&
         (name.size() == 2 || name[2] == '/');
}

// C:/x, //server/share/x, /x or x.
std::string plain_name(std::string_view name) {
  std::string text(trim(name));
  std::ranges::replace(text, '\\', '/');
  if (!same_name(std::string_view(text).substr(0, 5), "file:")) return text;
  const std::size_t start = std::min(text.find_first_not_of('/', 5), text.size());
  // A NUL would cut the name short, so %00 stays.
  std::string rest = percent_decoded(boost::replace_all_copy(text.substr(start), "%00", "%2500"));
  if (starts_with_drive(rest) || start == 5) return rest;
  return (start - 5 > 3 ? "//" : "/") + rest;
}

}  // namespace

std::string foreign_scheme(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos || colon < 2) return {};
  const std::string scheme = to_lower(trim(name.substr(0, colon)));
  if (scheme == "file" || !std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c) != 0; })) return {};
  const bool layered = scheme == "zip" || scheme == "gz" || scheme == "tar" || scheme == "tgz" || scheme == "jar";
  return layered || name.substr(colon).starts_with("://") ? scheme : "";
}

fs::path map_path(std::string_view name, const std::map<std::string, fs::path>& mapping) {
  const std::string plain = plain_name(name);
  std::size_t longest = 0;
  fs::path mapped;
  for (const auto& [written, folder] : mapping) {
    std::string start = plain_name(written);
    start.erase(start.find_last_not_of('/') + 1);
    const bool windows = starts_with_drive(start) || start.starts_with("//");
    const std::string_view head = std::string_view(plain).substr(0, start.size());
    if (start.size() <= longest || !(windows ? same_name(head, start) : head == start)) continue;
    if (plain.size() > start.size() && plain[start.size()] != '/') continue;
    longest = start.size();
    mapped = folder.native() + plain.substr(longest);
  }
  if (longest > 0) return mapped;
  // The rest of such a name may hold a password.
  if (const std::string scheme = foreign_scheme(plain); !scheme.empty())
    fail("a file is named with {}:, but only files on this machine can be used here", scheme);
  if (starts_with_drive(plain) || trim(name).starts_with("\\\\")) {
    fail(
        R"({} is a Windows path; say where it is here in etc/etl.json, as in "kettle": {{"paths": {{"{}": "/srv/etl"}}}})",
        name, plain.substr(0, plain.find('/', 2)));
  }
  return plain;
}

std::string file_uri(const fs::path& path) {
  return "file://" + boost::replace_all_copy(fs::absolute(path).lexically_normal().string(), "%", "%25");
}

fs::path in_any_case(const fs::path& path) {
  std::error_code problem;
  if (fs::exists(path, problem) || !path.has_relative_path()) return path;
  const fs::path folder = path.has_parent_path() ? in_any_case(path.parent_path()) : ".";
  if (fs::exists(folder / path.filename(), problem)) return folder / path.filename();
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem)) {
    if (same_name(entry.path().filename().native(), path.filename().native())) found.push_back(entry.path());
  }
  return found.size() == 1 ? found[0] : path;
}

}  // namespace etl::kettle
