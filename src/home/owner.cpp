#include "home/owner.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace etl {

void act_as_owner(const Home& home) {
  struct stat var{};
  if (::geteuid() != 0 || ::stat(home.store_file().parent_path().c_str(), &var) != 0 || var.st_uid == 0) return;
  const passwd* user = ::getpwuid(var.st_uid);
  const int groups = user != nullptr ? ::initgroups(user->pw_name, var.st_gid) : ::setgroups(0, nullptr);
  if (groups != 0 || ::setgid(var.st_gid) != 0 || ::setuid(var.st_uid) != 0) {
    fail_errno("cannot become the owner of {}", home.root().native());
  }
}

}  // namespace etl
