#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "home/clear_text.hpp"
#include "home/lineage_settings.hpp"
#include "home/owner.hpp"
#include "home/settings.hpp"
#include "ipc/instance_lock.hpp"
#include "model/zone.hpp"
#include "ops/commands.hpp"
#include "spool/move.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

// Something that works today, and may not tonight.
class Warning : public Error {
 public:
  using Error::Error;
};

struct statfs file_system_of(const fs::path& path) {
  struct statfs status{};
  if (::statfs(path.c_str(), &status) != 0) fail_errno("cannot look at {}", path.native());
  return status;
}

std::string check_folders(const Home& home) {
  std::vector<fs::path> folders{home.log(), home.lock(), home.tmp(), home.attempts(), home.store_file().parent_path()};
  for (const Area area : kAreas) folders.push_back(home.area(area));
  for (const fs::path& folder : folders) {
    if (::access(folder.c_str(), R_OK | W_OK | X_OK) != 0) fail_errno("cannot use {}", folder.native());
  }
  for (const fs::path& file : {home.store_file(), home.warehouse_file()}) {
    if (fs::exists(file) && ::access(file.c_str(), R_OK | W_OK) != 0) fail_errno("cannot use {}", file.native());
  }
  for (const fs::path& path :
       {home.root(), home.store_file().parent_path(), home.settings_file(), home.plugins(), home.app()}) {
    if (fs::exists(path) && (fs::status(path).permissions() & fs::perms::others_write) != fs::perms::none) {
      fail("every user may write to {}, and so run programs as etlauto; use chmod o-w", path.native());
    }
  }
  return "all can be written, and not by strangers";
}

std::string check_file_systems(const Home& home) {
  check_one_file_system(home);
  const auto type = static_cast<unsigned>(file_system_of(home.store_file().parent_path()).f_type);
  if (type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC) {
    fail("var is on a network file system, where the store's locks cannot be trusted; put it on a local disk");
  }
  if (type == TMPFS_MAGIC) throw Warning("var is in memory, and will not survive a reboot");
  return "DATA is on one file system, and var on a local disk";
}

std::string check_space(const fs::path& folder) {
  constexpr double kGigabyte = 1e9;
  const struct statfs status = file_system_of(folder);
  const double free = static_cast<double>(status.f_bavail) * static_cast<double>(status.f_bsize) / kGigabyte;
  std::string text = fmt::format("{:.1f} GB free", free);
  if (status.f_bavail == 0 || (status.f_files > 0 && status.f_ffree == 0)) fail("the disk is full");
  if (free < 1 || status.f_bavail < status.f_blocks / 20) throw Warning("only " + text);
  return text;
}

std::string check_store(const Home& home) {
  const auto store = open_store_for_reading(home.store_file());
  if (Query row = store->query("PRAGMA quick_check(1)"); row.next() && row.text(0) != "ok") {
    fail("it is damaged ({}); restore a backup", row.text(0));
  }
  if (Query row = store->query("SELECT problem FROM moves WHERE problem IS NOT NULL"); row.next())
    fail("{}", row.text(0));
  return fmt::format(
      "format {}, {}", store->number("PRAGMA user_version"),
      counted(store->number("SELECT count(*) FROM definitions WHERE kind = 'job' AND retired IS NULL"), "job"));
}

// A script with no statement makes the driver load and log on, in any database's dialect.
std::string check_connection(const Home& home, const std::string& name) {
  const Finished sql =
      run_program({.argv = {install_prefix() / "bin/etlctl", "--home", home.root(), "sql", "--connection", name, "-"}},
                  "-- nothing\n");
  if (sql.exit_code != 0)
    fail("{}", sql.err.empty() ? describe_exit(sql.status) : trim(sql.err.substr(sql.err.find(' '))));
  return "its driver loads and it logs on";
}

std::string check_daemons(const Home& home) {
  std::vector<std::string> missing(kDaemons.begin(), kDaemons.end());
  std::erase_if(missing, [&](const std::string& name) { return InstanceLock::ready_holder(home, name); });
  if (!missing.empty()) throw Warning("not running: " + join(missing, ", "));
  return "all are ready";
}

}  // namespace

int examine_home(const Invocation& invocation) {
  const Home home = invocation.home();
  // What root may do says nothing of what the daemons may.
  act_as_owner(home);
  Json findings = Json::array();
  const auto examine = [&](const std::string& subject, const std::function<std::string()>& check) {
    std::string verdict = "ok";
    std::string text;
    try {
      text = check();
    } catch (const std::exception& error) {
      verdict = dynamic_cast<const Warning*>(&error) != nullptr ? "warning" : "problem";
      text = error.what();
    }
    findings.push_back({{"subject", subject}, {"verdict", verdict}, {"text", text}});
    if (!invocation.json) fmt::print("{:8} {}: {}\n", verdict, subject, text);
  };

  Settings settings;
  examine("settings", [&] {
    settings = Settings::load(home);
    return "the time here is " + Zone::named(settings.timezone).format(wall_clock());
  });
  examine("permissions", [&] { return check_folders(home); });
  examine("file systems", [&] { return check_file_systems(home); });
  for (const char* folder : {"DATA", "LOG", "var"}) {
    examine(fmt::format("space for {}", folder), [&] { return check_space(home.root() / folder); });
  }
  examine("store", [&] { return check_store(home); });
  for (const auto& entry : settings.connections) {
    examine("connection " + entry.first, [&] { return check_connection(home, entry.first); });
  }
  if (settings.lineage && !settings.lineage->token_file.empty()) {
    examine("lineage", [&] {
      refuse_token_in_clear(settings.lineage->url);
      return "its token stays private";
    });
  }
  examine("daemons", [&] { return check_daemons(home); });
  if (invocation.json) fmt::print("{}\n", dump_json(findings, 2));
  return std::ranges::any_of(findings, [](const Json& finding) { return finding["verdict"] == "problem"; }) ? 1 : 0;
}

}  // namespace etl
