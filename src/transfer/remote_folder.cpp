#include "transfer/remote_folder.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "transfer/curl.hpp"

namespace etl::transfer {
namespace {

constexpr std::size_t kLargestListing = std::size_t{64} << 20;

std::string draft_name(const std::string& name) { return "." + name + ".part"; }

std::string sftp_quoted(std::string_view path) {
  std::string quoted = "\"";
  for (const char c : path) quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string(1, c);
  return quoted += '"';
}

int judge_host_key(CURL* /*handle*/, const curl_khkey* /*known*/, const curl_khkey* /*found*/, curl_khmatch match,
                   void* problem) {
  if (match == CURLKHMATCH_OK) return CURLKHSTAT_FINE;
  *static_cast<std::string*>(problem) = match == CURLKHMATCH_MISMATCH ? "differs from the one in" : "is not in";
  return CURLKHSTAT_REJECT;
}

}  // namespace

void require_plain_name(std::string_view name) {
  const auto is_special = [](unsigned char c) { return c == '/' || c == '\\' || c < ' '; };
  if (name.empty() || name == "." || name == ".." || std::ranges::any_of(name, is_special))
    fail("the name \"{}\" is refused, as it is not that of a file in the folder", escape_bytes(name));
}

fs::path default_known_hosts(const fs::path& home) {
  const char* own = std::getenv("HOME");
  fs::path users = fs::path(own != nullptr ? own : "/") / ".ssh/known_hosts";
  if (home.empty()) return users;
  std::error_code problem;
  fs::path homes = home / "etc/known_hosts";
  return fs::exists(homes, problem) || !fs::exists(users, problem) ? homes : users;
}

RemoteFolder::RemoteFolder(RemotePlace place) : place_(std::move(place)), curl_(std::make_unique<Curl>()) {
  if (!place_.folder.empty() && !place_.folder.ends_with('/')) place_.folder += '/';
}

RemoteFolder::~RemoteFolder() = default;

std::string RemoteFolder::describe(const std::string& name) const {
  const std::string path = full_path(name);
  return fmt::format("{}{}{}", place_.origin, is_sftp() ? (path.starts_with('/') ? "" : "/~/") : "/",
                     escape_bytes(path));
}

std::string RemoteFolder::server_bytes(const std::string& text) const {
  if (data::is_utf8_name(place_.encoding)) return text;
  const std::optional<std::string> bytes = data::Encoding(place_.encoding).encode(text);
  if (!bytes) fail("the name \"{}\" cannot be written in {}", escape_bytes(text), place_.encoding);
  return *bytes;
}

std::string RemoteFolder::full_path(const std::string& path) const {
  return path.starts_with('/') ? path : place_.folder + path;
}

void RemoteFolder::secure_shell() {
  const Access& access = place_.access;
  if (access.key_file.empty()) {
    curl_->set(CURLOPT_SSH_AUTH_TYPES, static_cast<long>(CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD));
  } else {
    if (!fs::exists(access.key_file)) fail("there is no key file {}", access.key_file.native());
    curl_->set(CURLOPT_SSH_AUTH_TYPES, static_cast<long>(CURLSSH_AUTH_PUBLICKEY));
    curl_->set(CURLOPT_SSH_PRIVATE_KEYFILE, access.key_file.c_str());
    curl_->set(CURLOPT_KEYPASSWD, access.password.c_str());
  }
  if (!access.host_key.empty()) {
    curl_->set(CURLOPT_SSH_HOST_PUBLIC_KEY_SHA256, access.host_key.substr(access.host_key.find(':') + 1).c_str());
    return;
  }
  // Without a file libcurl would accept any key.
  curl_->set(CURLOPT_SSH_KNOWNHOSTS, access.known_hosts.empty() ? "/dev/null" : access.known_hosts.c_str());
  curl_->set(CURLOPT_SSH_KEYFUNCTION, judge_host_key);
  curl_->set(CURLOPT_SSH_KEYDATA, &key_problem_);
}

void RemoteFolder::start(const std::string& path) {
  const std::string whole = server_bytes(full_path(path));
  const char* lead = is_sftp() ? (whole.starts_with('/') ? "" : "/~/") : "/";
  curl_->start(place_.origin + lead + url_escape(whole, "/"), "ftp,ftps,sftp", place_.access);
  curl_->set(CURLOPT_PATH_AS_IS, 1L);
  if (is_sftp()) return secure_shell();
  if (place_.active) curl_->set(CURLOPT_FTPPORT, "-");
}

void RemoteFolder::fail_to(std::string_view action, const std::string& name) const {
  if (!key_problem_.empty()) {
    fail("the host key of {} {} {}; get the key from the server's owner, or from ssh-keyscan, and add it there",
         place_.origin, key_problem_, place_.access.known_hosts.native());
  }
  fail("cannot {} {}: {}", action, describe(name), curl_->problem());
}

std::vector<std::string> RemoteFolder::list() {
  std::string listing;
  start({});
  curl_->set(CURLOPT_DIRLISTONLY, 1L);
  curl_->receive_into([&](std::string_view bytes) {
    listing += bytes;
    if (listing.size() > kLargestListing) fail("the listing is larger than {} bytes", kLargestListing);
  });
  const CURLcode code = curl_->attempt();
  if (code == (is_sftp() ? CURLE_REMOTE_FILE_NOT_FOUND : CURLE_REMOTE_ACCESS_DENIED))
    throw MissingError(fmt::format("there is no folder {}, or none for this user", describe()));
  if (code != CURLE_OK) fail_to("list", {});
  if (std::string decoded; !data::is_utf8_name(place_.encoding)) {
    if (!data::Encoding(place_.encoding).decode(listing, decoded))
      fail("a name in {} is not valid {}", describe(), place_.encoding);
    listing = std::move(decoded);
  }
  std::vector<std::string> names;
  for (std::string_view name : split(listing, '\n')) {
    if (name.ends_with('\r')) name.remove_suffix(1);
    if (name.starts_with("./")) name.remove_prefix(2);
    if (!name.empty() && name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

bool RemoteFolder::has_folder(const std::string& path) {
  start(path + "/");
  curl_->set(is_sftp() ? CURLOPT_DIRLISTONLY : CURLOPT_NOBODY, 1L);
  return curl_->attempt() == CURLE_OK;
}

bool RemoteFolder::download(const std::string& name, const Sink& sink) {
  require_plain_name(name);
  start(name);
  curl_->set(CURLOPT_TRANSFERTEXT, static_cast<long>(place_.text));
  curl_->receive_into(sink);
  const CURLcode code = curl_->attempt();
  if (code == CURLE_OK) return true;
  if (code != CURLE_REMOTE_FILE_NOT_FOUND && code != CURLE_SSH && code != CURLE_FTP_COULDNT_RETR_FILE)
    fail_to("get", name);
  const std::string message = fmt::format("cannot get {}: {}", describe(name), curl_->problem());
  if (has_folder(name)) return false;
  throw Error(message);
}

void RemoteFolder::upload_draft(const fs::path& file, const std::string& name, bool make_folder) {
  require_plain_name(name);
  start(draft_name(name));
  curl_->send_file(file);
  curl_->set(CURLOPT_FTP_CREATE_MISSING_DIRS, static_cast<long>(make_folder));
  curl_->set(CURLOPT_TRANSFERTEXT, static_cast<long>(place_.text));
  curl_->set(CURLOPT_CRLF, static_cast<long>(place_.text));
  if (curl_->attempt() != CURLE_OK) fail_to("write", name);
  if (is_sftp() || place_.text) return;
  // FTP cannot tell a broken connection from the end of a file. Not every server says the size.
  start(draft_name(name));
  curl_->set(CURLOPT_NOBODY, 1L);
  const std::int64_t size = curl_->attempt() == CURLE_OK ? curl_->stated_size() : -1;
  if (size >= 0 && static_cast<std::uintmax_t>(size) != fs::file_size(file))
    fail("the server has {} of the {} bytes of {}", size, fs::file_size(file), describe(name));
}

bool RemoteFolder::attempt_command(const char* ftp, const char* sftp, const std::string& path,
                                   const std::string& target) {
  std::vector<std::string> commands;
  if (is_sftp()) {
    commands = {fmt::format("{} {}", sftp, sftp_quoted(server_bytes(full_path(path))))};
    if (!target.empty()) commands[0] += " " + sftp_quoted(server_bytes(full_path(target)));
  } else {
    commands = {fmt::format("{} {}", ftp, server_bytes(path))};
    if (!target.empty()) commands.push_back("RNTO " + server_bytes(target));
  }
  start({});
  curl_->set(CURLOPT_NOBODY, 1L);
  // FTP's commands must come after the change of folder.
  curl_->set_lines(is_sftp() ? CURLOPT_QUOTE : CURLOPT_POSTQUOTE, commands);
  return curl_->attempt() == CURLE_OK;
}

void RemoteFolder::rename(const std::string& name, const std::string& target) {
  if (!attempt_command("RNFR", "rename", name, target)) fail_to("rename", name);
}

void RemoteFolder::publish(const std::string& name) {
  const std::string draft = draft_name(name);
  if (attempt_command("RNFR", "rename", draft, name)) return;
  // Many servers will not rename over a file. The old one is kept until the new one has its place.
  const std::string old = "." + name + ".old";
  attempt_command("DELE", "rm", old);
  if (has_folder(name)) fail("{} is a folder", describe(name));
  const bool set_aside = attempt_command("RNFR", "rename", name, old);
  if (!attempt_command("RNFR", "rename", draft, name)) {
    const std::string problem = curl_->problem();
    if (set_aside) rename(old, name);
    fail("cannot give {} its name: {}", describe(name), problem);
  }
  if (set_aside) remove(old);
}

bool RemoteFolder::remove(const std::string& name) {
  require_plain_name(name);
  if (attempt_command("DELE", "rm", name)) return true;
  const std::string problem = curl_->problem();
  if (!has_folder(name)) fail("cannot remove {}: {}", describe(name), problem);
  return false;
}

void RemoteFolder::make_folder(const std::string& path) {
  if (!attempt_command("MKD", "mkdir", path)) fail_to("make the folder", path);
}

}  // namespace etl::transfer
