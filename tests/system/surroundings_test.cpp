// inotify, systemd and Slurm, as their manuals say that they behave.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>

#include "rig/live_site.hpp"

namespace etl::test {
namespace {

constexpr const char* kNight = "2024-06-03";

bool comes_to_say(const LiveSite& site, const std::string& words) {
  return eventually([&] { return site.why("A", kNight).find(words) != std::string::npos; });
}

TEST(Surroundings, AReplacedReceiveFolderIsWatchedAgain) {
  LiveSite site;
  site.apply(R"({"name": "A", "source": "S", "steps": [{"command": ["sh", "-c", "cat ${FILES} > seen"]}]})");
  site.up();
  const fs::path receive = site.home().area(Area::Receive);
  const fs::path fresh = receive.parent_path() / "fresh";
  fs::create_directory(fresh);
  write_file(fresh / "dir.S20240603", "a.dat\n");
  fs::rename(fresh, receive);
  ASSERT_TRUE(comes_to_say(site, "a.dat has not arrived"));
  {
    const Fd data = open_file(receive / "a.dat", O_WRONLY | O_CREAT);
    write_all(data.get(), "first\n", "a.dat");
    ASSERT_TRUE(comes_to_say(site, "still open for writing"));
    write_all(data.get(), "last\n", "a.dat");
  }
  EXPECT_EQ(site.wait("A", kNight), 0);
  EXPECT_EQ(read_file(site.home().root() / "seen"), "first\nlast\n");
}

TEST(Surroundings, SystemdHearsFromTheDaemonButNotFromItsJobs) {
  LiveSite site;
  site.apply(R"({"name": "A", "steps": [{"command": ["sh", "-c", "env > seen"]}]})");
  const Fd systemd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string path = site.scratch().path() / "notify";
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(::bind(systemd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  const pid_t master = spawn({.argv = {program("etlmaster"), "--home", site.home().root()},
                              .environment = {{"NOTIFY_SOCKET", path}, {"WATCHDOG_USEC", "100000"}}});
  for (const std::string_view wanted : {"READY=1", "WATCHDOG=1", "WATCHDOG=1"}) {
    EXPECT_TRUE(eventually([&] {
      std::array<char, 64> message{};
      return ::recv(systemd.get(), message.data(), message.size() - 1, 0) > 0 && message.data() == wanted;
    })) << wanted;
  }
  site.ctl({"run", "T.A", "--date", kNight});
  EXPECT_EQ(site.wait("A", kNight), 0);
  ::kill(master, SIGTERM);
  EXPECT_EQ(wait_for(master), 0);
  EXPECT_THAT(read_file(site.home().root() / "seen"), testing::Not(testing::ContainsRegex("NOTIFY_SOCKET|WATCHDOG_")));
}

TEST(Surroundings, ARunWaitsWhileSlurmTakesNoMoreJobs) {
  LiveSite site(R"({"cluster": {"commands": "slurm", "poll": "50ms"}})");
  const fs::path slurm = site.home().root() / "slurm";
  fs::create_directory(slurm);
  const std::map<std::string, std::string> commands{
      {"sbatch",
       "case $* in *partition=free*) ;; *) if [ -s refusal ]; then cat refusal >&2; exit 1; fi;; esac\n"
       "for word; do case $word in --job-name=*) echo \"${word#*=}|7|RUNNING|n1|None\" >queue;; esac; done\n"
       "cat >job; SLURM_JOB_ID=7 SLURMD_NODENAME=n1 sh job >output 2>&1 &\necho 7"},
      {"squeue", "cat queue"},
      {"scancel", ""}};
  for (const auto& [name, text] : commands) {
    write_file(slurm / name, fmt::format("#!/bin/sh\ncd '{}'\n{}\n", slurm.native(), text));
    fs::permissions(slurm / name, fs::perms::owner_all);
  }
  write_file(slurm / "queue", "");
  const auto refuse = [&](const std::string& words) { write_file_durably(slurm / "refusal", words); };
  refuse("sbatch: error: Batch job submission failed: Resource temporarily unavailable");
  site.apply(R"({"name": "A", "cluster": true, "steps": [{"command": ["sh", "-c", "echo ran >> seen"]}]},
                {"name": "B", "cluster": {"partition": "free"}, "steps": [{"command": ["true"]}]})");
  site.up();
  site.ctl({"run", "T.A", "--date", kNight});
  ASSERT_TRUE(comes_to_say(site, "Slurm takes no more jobs for now"));
  site.ctl({"run", "T.B", "--date", kNight});
  EXPECT_EQ(site.wait("B", kNight), 0);
  refuse("sbatch: error: AssocMaxSubmitJobLimit");
  ASSERT_TRUE(comes_to_say(site, "for now: sbatch: error: AssocMaxSubmitJobLimit"));
  refuse("");
  EXPECT_EQ(site.wait("A", kNight), 0);
  EXPECT_EQ(read_file(site.home().root() / "seen"), "ran\n");
}

}  // namespace
}  // namespace etl::test
