// The entries for FTP, FTPS and SFTP.

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "formats/drafts.hpp"
#include "kettle_jobs/file_work.hpp"
#include "kettle_jobs/servers.hpp"
#include "transfer/local_files.hpp"
#include "transfer/remote_folder.hpp"

namespace etl::kettle {
namespace {

using transfer::RemoteFolder;

// The entries spell the same option in several ways.
std::string first_word(const Entry& entry, std::initializer_list<std::string_view> tags) {
  for (const std::string_view tag : tags) {
    if (entry.xml.has(tag)) return entry.word(tag);
  }
  return {};
}

bool uses_ssh(const Element& xml) {
  const std::string protocol = to_upper(xml.word("protocol", xml.word("type")));
  return protocol.starts_with("SFTP") || protocol == "SSH";
}

void add_proxy(const Entry& entry, transfer::Access& access) {
  if (entry.xml.has("proxyHost")) {
    access.proxy = origin_of(same_name(entry.xml.word("proxyType"), "SOCKS5") ? "socks5h" : "http",
                             entry.word("proxyHost"), entry.integer("proxyPort", 80));
    access.proxy_user = entry.word("proxyUsername");
    access.proxy_password = entry.password("proxyPassword");
  } else if (entry.xml.has("socksproxy_host")) {
    access.proxy = origin_of("socks5h", entry.word("socksproxy_host"), entry.integer("socksproxy_port", 1080));
    access.proxy_user = entry.word("socksproxy_username");
    access.proxy_password = entry.password("socksproxy_password");
  }
}

transfer::RemotePlace place_of(const Entry& entry) {
  const Element& xml = entry.xml;
  const bool ssh = uses_ssh(xml);
  const bool may_secure = to_upper(xml.word("protocol", xml.word("type"))).starts_with("FTPS");
  const std::string security =
      may_secure ? to_upper(first_word(entry, {"connection_type", "ftps_connection_type"})) : "";
  transfer::RemotePlace place{
      .origin =
          origin_of(ssh                                ? "sftp"
                    : security.starts_with("IMPLICIT") ? "ftps"
                                                       : "ftp",
                    entry.word("servername"), entry.integer(xml.has("port") ? "port" : "serverport", ssh ? 22 : 21)),
      .folder = first_word(entry, {"ftpdirectory", "FTPSdirectory", "sftpdirectory", "remoteDirectory"}),
      .access = plain_access(entry),
      .active = xml.flag("active"),
      .text = !ssh && !xml.flag("binary", true)};
  // These two are Kettle's defaults, under which names keep their bytes.
  if (const std::string encoding = to_upper(entry.word("control_encoding"));
      !encoding.empty() && encoding != "ISO-8859-1" && encoding != "US-ASCII")
    place.encoding = encoding;
  transfer::Access& access = place.access;
  access.user = entry.word("username");
  access.password = entry.password("password");
  access.require_tls = !security.empty() && security != "FTP_CONNECTION";
  if (ssh && (xml.flag("usekeyfilename") || xml.flag("publicpublickey"))) {
    access.key_file = entry.path("keyfilename");
    access.password = entry.password("keyfilepass");
  }
  access.patience = std::max(access.patience, entry.integer("timeout", 0));
  add_proxy(entry, access);
  return place;
}

// By the wildcard, or else by the result rows.
std::vector<std::string> chosen_names(const Entry& entry, RemoteFolder& remote) {
  std::vector<std::string> names = remote.list();
  const bool by_rows = entry.xml.flag("copyprevious");
  std::set<std::string> listed;
  for (std::size_t i = 0; by_rows && i < entry.result.rows.size(); ++i) {
    if (!entry.result.rows[i].values.empty()) listed.insert(entry.result.rows[i].text(0));
  }
  const Wildcard wildcard(by_rows ? "" : entry.text("wildcard"));
  std::erase_if(names,
                [&](const std::string& name) { return by_rows ? !listed.contains(name) : !wildcard.takes(name); });
  return names;
}

bool get_one(const Entry& entry, RemoteFolder& remote, const fs::path& folder, const std::string& name) {
  const Element& xml = entry.xml;
  transfer::require_plain_name(name);
  fs::path target = folder / entry.dated(name, {"adddate", "addtime", "SpecifyFormat", "date_time_format"},
                                         xml.flag("AddDateBeforeExtension"));
  if (xml.flag("only_new") && fs::exists(target)) {
    const std::string rule = to_lower(xml.word("ifFileExists"));
    if (rule.ends_with("fail")) fail("{} exists", target.native());
    if (rule.find("uniq") == std::string::npos) return false;
    target = unused_name(target, "yyyyMMdd_HHmmssSSS", true);
  }
  data::Drafts drafts;
  if (!transfer::receive_file(drafts.add(target),
                              [&](const transfer::Sink& sink) { return remote.download(name, sink); }))
    return false;
  drafts.publish();
  entry.log(Level::Detailed, "got " + remote.describe(name));
  if (xml.flag("isaddresult", true)) entry.add_file(target);
  if (xml.flag("remove")) {
    remote.remove(name);
  } else if (xml.flag("movefiles")) {
    remote.rename(name, entry.word("movetodirectory") + "/" + name);
  }
  return true;
}

void run_get(Entry& entry) {
  const Aside aside(entry.job);
  const fs::path folder = entry.path("targetdirectory");
  require_folder(folder, entry.xml.flag("createtargetfolder"));
  RemoteFolder remote(place_of(entry));
  const std::vector<std::string> names = chosen_names(entry, remote);
  if (entry.xml.flag("movefiles") && !entry.xml.flag("remove")) {
    const std::string move_to = entry.word("movetodirectory");
    if (move_to.empty()) fail("movetodirectory is empty");
    if (!remote.has_folder(move_to)) {
      if (!entry.xml.flag("createmovefolder")) fail("there is no folder {}", remote.describe(move_to));
      remote.make_folder(move_to);
    }
  }
  Tally tally(entry, "nr_limit");
  for (const std::string& name : names) tally.attempt([&] { return get_one(entry, remote, folder, name); });
  entry.result.files_retrieved = tally.finish();
}

std::vector<fs::path> files_to_put(const Entry& entry) {
  std::vector<fs::path> files;
  if (entry.xml.flag("copyprevious")) {
    for (const auto& item : entry.items("copyprevious", {"file"})) {
      if (!item[0].empty()) files.push_back(entry.path_of(item[0]));
    }
  } else if (entry.xml.flag("copypreviousfiles")) {
    for (const ResultFile& file : entry.result.files) files.push_back(file.path);
  } else {
    const fs::path folder = entry.path("localdirectory");
    require_folder(folder, false);
    if (uses_ssh(entry.xml) && !entry.xml.flag("successWhenNoFile") && files_in(folder, Wildcard(""), false).empty())
      fail("{} has no file to put", folder.native());
    files = files_in(folder, Wildcard(entry.text("wildcard")), false);
  }
  return files;
}

void run_put(Entry& entry) {
  const Aside aside(entry.job);
  const Element& xml = entry.xml;
  const bool moves = same_name(xml.word("aftersftpput"), "move");
  if (moves) require_folder(entry.path("destinationfolder"), xml.flag("createdestinationfolder"));
  const std::vector<fs::path> files = files_to_put(entry);
  RemoteFolder remote(place_of(entry));
  const std::vector<std::string> present = xml.flag("only_new") ? remote.list() : std::vector<std::string>();
  entry.result.lines.written = 0;
  for (const fs::path& file : files) {
    const std::string name = file.filename();
    if (std::ranges::binary_search(present, name)) continue;
    remote.upload_draft(file, name, xml.flag("createRemoteFolder"));
    remote.publish(name);
    entry.log(Level::Detailed, "put " + remote.describe(name));
    ++entry.result.lines.written;
    if (moves) {
      move_whole(file, entry.path("destinationfolder") / name);
    } else if (xml.flag("remove") || same_name(xml.word("aftersftpput"), "delete")) {
      fs::remove(file);
    } else if (xml.flag("addFilenameResut")) {
      entry.add_file(file);
    }
  }
}

void run_remote_delete(Entry& entry) {
  const Aside aside(entry.job);
  RemoteFolder remote(place_of(entry));
  Tally tally(entry, "nr_limit_success");
  for (const std::string& name : chosen_names(entry, remote)) tally.attempt([&] { return remote.remove(name); });
  entry.result.files_retrieved = tally.finish();
}

std::vector<Limit> ftp_limits() {
  return {{"proxy_host", {}, "an FTP proxy other than SOCKS"}, success_condition_limit()};
}

const EntryKinds kFtpEntries{
    {"FTP", "Get a file with FTP", run_get, ftp_limits()},
    {"FTPS_GET", "Get a file with FTPS", run_get, ftp_limits()},
    {"SFTP", "Get a file with SFTP", run_get},
    {"FTP_PUT", "Put a file with FTP", run_put, ftp_limits()},
    {"FTPS_PUT", "Upload files to FTPS", run_put, ftp_limits()},
    {"SFTPPUT", "Put a file with SFTP", run_put, {{"aftersftpput", {"nothing", "delete", "move"}}}},
    {"FTP_DELETE", "FTP delete", run_remote_delete, ftp_limits()}};

}  // namespace
}  // namespace etl::kettle
