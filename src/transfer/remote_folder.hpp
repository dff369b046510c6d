#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transfer/access.hpp"

namespace etl::transfer {

class Curl;

struct RemotePlace {
  std::string origin;  // ftp://, ftps:// or sftp://, the host and the port
  std::string folder;  // without a / in front, it starts where the user signs in
  Access access;
  std::string encoding = "UTF-8";  // of the server's names
  bool active = false;             // FTP: the server connects back for the data
  bool text = false;               // FTP: ASCII mode, which converts line ends
};

// One folder on an FTP, FTPS or SFTP server, over one connection. Every error names the place.
class RemoteFolder {
 public:
  explicit RemoteFolder(RemotePlace place);
  ~RemoteFolder();

  // Sorted; folders are among them. Throws MissingError if the folder itself is not there.
  std::vector<std::string> list();
  // False if `name` is a folder. A name that would lead out of this one is an error.
  bool download(const std::string& name, const Sink& sink);
  // Writes the file under a hidden name, making the folder if asked to.
  void upload_draft(const fs::path& file, const std::string& name, bool make_folder = false);
  // Gives the draft its own name, in place of any file that has it.
  void publish(const std::string& name);
  // False if `name` is a folder.
  bool remove(const std::string& name);
  // `target` is a path from this folder, or from the top. It must not exist.
  void rename(const std::string& name, const std::string& target);
  // Another folder, by such a path.
  bool has_folder(const std::string& path);
  void make_folder(const std::string& path);

  std::string describe(const std::string& name = {}) const;

 private:
  bool is_sftp() const { return place_.origin.starts_with("sftp:"); }
  std::string server_bytes(const std::string& text) const;
  std::string full_path(const std::string& path) const;
  void start(const std::string& path);
  void secure_shell();
  bool attempt_command(const char* ftp, const char* sftp, const std::string& path, const std::string& target = {});
  [[noreturn]] void fail_to(std::string_view action, const std::string& name) const;

  RemotePlace place_;
  std::string key_problem_;
  std::unique_ptr<Curl> curl_;
};

// Throws unless the name, which a server or an archive gave, is that of a file directly in a folder.
void require_plain_name(std::string_view name);
// etc/known_hosts in the home if that exists, else the user's own.
fs::path default_known_hosts(const fs::path& home);

}  // namespace etl::transfer
