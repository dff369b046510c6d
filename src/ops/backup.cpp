#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/copying.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/machine.hpp"
#include "home/owner.hpp"
#include "home/settings.hpp"
#include "ipc/instance_lock.hpp"
#include "model/zone.hpp"
#include "ops/commands.hpp"
#include "store/schema.hpp"

namespace etl {
namespace {

void report(const Invocation& invocation, const Json& result, const std::string& text) {
  fmt::print("{}\n", invocation.json ? dump_json(result, 2) : text);
}

void refuse_running_attempts(const Home& home) {
  for (const fs::directory_entry& journal : fs::directory_iterator(home.attempts())) {
    if (::flock(open_file(journal.path(), O_RDONLY).get(), LOCK_SH | LOCK_NB) != 0) {
      fail("a job is still running; wait for it, or kill it before you stop the daemons");
    }
  }
}

// The backup knows nothing of what has run since, so nothing may start before someone has looked.
void prepare(const fs::path& draft, const fs::path& origin, const std::string& actor, const std::string& now) {
  const auto store = open_store_for_writing(draft);
  if (Query check = store->query("PRAGMA quick_check(1)"); check.next() && check.text(0) != "ok") {
    fail("{} is damaged: {}", origin.native(), check.text(0));
  }
  store->write("UPDATE jobs SET hold_reason = coalesce(hold_reason, ?)",
               "held since the store was restored, at " + now);
  store->write("INSERT INTO audit (at, actor, command, arguments) VALUES (?, ?, 'restore', ?)", wall_clock(), actor,
               dump_json({{"file", origin.native()}}));
  store->commit();
}

}  // namespace

int back_up_store(const Invocation& invocation) {
  const fs::path file = fs::absolute(invocation.arguments["file"].get<std::string>());
  if (fs::exists(file)) fail("{} exists; a backup replaces nothing", file.native());
  const auto store = open_store_for_reading(invocation.home().store_file());
  const fs::path draft = file.native() + ".part";
  fs::remove(draft);
  // It has the hashes of passwords and tokens.
  open_file(draft, O_WRONLY | O_CREAT | O_EXCL, 0600);
  store->query("VACUUM INTO ?", draft.native()).next();
  sync_path(draft);
  fs::rename(draft, file);
  sync_path(file.parent_path());
  report(invocation, {{"file", file.native()}, {"bytes", fs::file_size(file)}},
         "the store is copied to " + file.native());
  return 0;
}

int restore_store(const Invocation& invocation) {
  const Home home = invocation.home();
  const fs::path origin = fs::absolute(invocation.arguments["file"].get<std::string>());
  const Fd backup = open_file(origin, O_RDONLY);
  if (fs::file_size(origin) == 0) fail("{} is empty", origin.native());
  const std::string actor = user_name(::getuid());
  act_as_owner(home);
  for (const char* name : kDaemons) {
    if (InstanceLock::is_held(home, name)) fail("{} is running; stop the daemons first", name);
  }
  const InstanceLock lock(home, "etlmaster");
  refuse_running_attempts(home);

  const fs::path var = home.store_file().parent_path();
  const fs::path draft = var / "restoring.db";
  for (const char* suffix : {"-wal", "-shm"}) fs::remove(draft.native() + suffix);
  copy_durably(backup, origin, open_file(draft, O_WRONLY | O_CREAT | O_TRUNC), draft);
  try {
    prepare(draft, origin, actor, Zone::named(Settings::load(home).timezone).format(wall_clock()));
  } catch (const std::exception& error) {
    fs::remove(draft);
    fail("{} cannot be restored: {}", origin.native(), error.what());
  }

  // The attempts' files go with the old store, whose numbers they carry.
  const fs::path replaced = var / fmt::format("replaced-{}", wall_clock());
  make_folders_durably(replaced);
  for (const char* name : {"attempts", "store.db", "store.db-wal", "store.db-shm"}) {
    if (fs::exists(var / name)) fs::rename(var / name, replaced / name);
  }
  sync_path(replaced);
  fs::rename(draft, home.store_file());
  home.create_folders();
  report(invocation, {{"replaced", replaced.native()}},
         fmt::format("the store is restored, and the old one is in {}\n"
                     "every job is held: see what has run since the backup, then `etlctl release` each system",
                     replaced.native()));
  return 0;
}

}  // namespace etl
