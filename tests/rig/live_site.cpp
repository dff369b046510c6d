#include "rig/live_site.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>

#include "attempt/process_tree.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "ipc/instance_lock.hpp"

namespace etl::test {
namespace {

constexpr const char* kSiteVariable = "ETL_TEST_SITE";

std::string read_if_there(const fs::path& path) {
  try {
    return read_file(path);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

fs::path program(const std::string& name) { return install_prefix() / "bin" / name; }

int free_port() {
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0)
    fail_errno("no free port");
  return ntohs(address.sin_port);
}

bool is_alive(pid_t pid) {
  const std::string stat = read_if_there(fmt::format("/proc/{}/stat", pid));
  return !stat.empty() && stat.find(") Z") == std::string::npos;
}

LiveSite::LiveSite(const std::string& settings, const fs::path& parent)
    : home_((parent.empty() ? scratch_.path() : parent) / "home") {
  environment[kSiteVariable] = scratch_.path();
  // Tests put logs under old dates, which etlclean's first pass might otherwise remove.
  Json merged = Json::parse(R"({"settle": "200ms", "keep": {"logs": 0},
                                "agent": {"listen": "127.0.0.1:0"}, "console": {"listen": "127.0.0.1:0"}})");
  merged.merge_patch(Json::parse(settings));
  fs::create_directories(home_.settings_file().parent_path());
  write_file_durably(home_.settings_file(), merged.dump(2));
  ctl({"init"});
}

LiveSite::~LiveSite() { kill_everything(); }

void LiveSite::start() {
  const Fd log = open_file(scratch_.path() / "up.log", O_WRONLY | O_CREAT | O_APPEND);
  up_ = spawn({.argv = {program("etlctl"), "--home", home_.root(), "up"},
               .environment = environment,
               .descriptors = {{1, log.get()}, {2, log.get()}}});
}

void LiveSite::up() {
  start();
  if (try_ctl({"ping", "--timeout", "60"}).exit_code != 0) fail("the daemons did not start: {}", daemon_output());
}

void LiveSite::down() {
  if (up_ == 0) return;
  ::kill(up_, SIGTERM);
  const int status = wait_for(std::exchange(up_, 0));
  if (status != 0) fail("etlctl up {}: {}", describe_exit(status), daemon_output());
}

void LiveSite::kill_everything() {
  const TreeMarks ours{.environment = fmt::format("{}={}", kSiteVariable, scratch_.path().native())};
  // Stopped first, so that none sees another die.
  signal_tree(ours, SIGSTOP);
  if (up_ != 0) ::kill(up_, SIGKILL);
  if (up_ != 0) wait_for(std::exchange(up_, 0));
  (void)eventually([&] { return signal_tree(ours, SIGKILL) == 0; });
}

pid_t LiveSite::pid_of(const std::string& daemon) const {
  std::optional<int> pid;
  if (!eventually([&] { return (pid = InstanceLock::ready_holder(home_, daemon)) && is_alive(*pid); })) {
    fail("{} is not running: {}", daemon, daemon_output());
  }
  return *pid;
}

std::vector<pid_t> LiveSite::slaves() const {
  std::vector<pid_t> pids;
  for (const fs::directory_entry& entry : fs::directory_iterator(home_.attempts())) {
    const std::string text = read_if_there(entry.path());
    const Json first = Json::parse(text.substr(0, text.find('\n')), nullptr, false);
    if (first.contains("pid") && is_alive(first["pid"])) pids.push_back(first["pid"]);
  }
  return pids;
}

std::string LiveSite::daemon_output() const { return read_if_there(scratch_.path() / "up.log"); }

Finished LiveSite::try_ctl(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {program("etlctl"), "--home", home_.root()});
  return run_program({.argv = std::move(arguments), .environment = environment});
}

std::string LiveSite::ctl(const std::vector<std::string>& arguments) const {
  const Finished finished = try_ctl(arguments);
  if (finished.exit_code != 0)
    fail("etlctl {} {}: {}\n{}", join(arguments, " "), describe_exit(finished.status), finished.err, daemon_output());
  return finished.out;
}

Json LiveSite::json(std::vector<std::string> arguments) const {
  arguments.emplace_back("--json");
  return Json::parse(ctl(arguments));
}

fs::path LiveSite::job_file(const std::string& jobs, const std::string& more) const {
  return scratch_.write("jobs.json", R"({"system": "T", )" + more + R"("jobs": [)" + jobs + "]}");
}

std::string LiveSite::sql(const std::string& statement) const { return std::string(trim(ctl({"sql", statement}))); }

void LiveSite::drop(const std::string& name, std::string_view content) const {
  write_file(home_.tmp() / "dropping", content);
  fs::rename(home_.tmp() / "dropping", home_.area(Area::Receive) / name);
}

void LiveSite::deliver(const std::string& source, const std::string& date, const std::string& name,
                       std::string_view content) const {
  const std::string control = "dir." + source + Date::parse(date).compact();
  const fs::path receive = home_.area(Area::Receive);
  if (!eventually([&] { return !fs::exists(receive / name) && !fs::exists(receive / control); }))
    fail("{} is still in receive", name);
  drop(name, content);
  drop(control, fmt::format("{} {}\n", name, content.size()));
}

int LiveSite::wait(const std::string& job, const std::string& date) const {
  const Finished finished = try_ctl({"wait", "T." + job, "--date", date, "--timeout", "60"});
  if (finished.exit_code > 1) fail("{}{}", finished.err, daemon_output());
  return finished.exit_code;
}

Json LiveSite::run(const std::string& job, const std::string& date) const {
  const Json rows = json({"status", "T." + job, "--date", date});
  return rows.empty() ? Json{{"status", "absent"}} : rows[0];
}

bool LiveSite::reaches(const std::string& job, const std::string& date, const std::string& status) const {
  return eventually([&] { return run(job, date)["status"] == status; });
}

std::vector<std::string> LiveSite::events(const std::string& kind) const {
  std::vector<std::string> messages;
  for (const Json& event : json({"events", "--kind", kind})) messages.push_back(event["message"]);
  return messages;
}

std::multimap<std::string, fs::path> LiveSite::files(Area area) const {
  std::multimap<std::string, fs::path> found;
  std::error_code changed;
  for (fs::recursive_directory_iterator each(home_.area(area), changed); !changed && each != fs::end(each);
       each.increment(changed)) {
    std::error_code gone;
    if (!fs::is_directory(each->symlink_status(gone))) found.emplace(each->path().filename(), each->path());
  }
  return changed ? files(area) : found;
}

bool LiveSite::arrives(Area area, const std::string& name, std::size_t copies) const {
  return eventually([&] { return files(area).count(name) == copies; });
}

std::string LiveSite::reason(Area area, const std::string& control) const {
  if (!arrives(area, control)) fail("{} did not reach {}: {}", control, area_name(area), daemon_output());
  return read_file(files(area).find(control)->second.native() + ".reason");
}

Gate::Gate(const LiveSite& site, const std::string& name) : path_(site.scratch().path() / name) {
  if (::mkfifo(path_.c_str(), 0600) != 0) fail_errno("cannot make {}", path_.native());
  pipe_ = open_file(path_, O_RDWR);
}

std::string Gate::step(const std::string& more) const {
  return fmt::format(R"({{{1}"command": ["sh", "-c", "echo $$ >> {0}.entered; read code < {0}; exit $code"]}})",
                     path_.native(), more);
}

std::vector<pid_t> Gate::entrants() const {
  const std::string text = read_if_there(path_.native() + ".entered");
  std::vector<pid_t> pids;
  for (const std::string_view word : split_words(text)) pids.push_back(static_cast<pid_t>(parse_integer(word).value()));
  return pids;
}

bool Gate::entered(std::size_t count) const {
  return eventually([&] { return entrants().size() >= count; });
}

void Gate::open(int exit_code) const { write_all(pipe_.get(), fmt::format("{}\n", exit_code), path_); }

}  // namespace etl::test
