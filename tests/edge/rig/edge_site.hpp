#pragma once

#include <string>
#include <vector>

#include "edge/rig/wire.hpp"
#include "rig/live_site.hpp"

namespace etl::test {

inline constexpr const char* kDate = "2024-06-03";
inline constexpr unsigned kOwner = 65534;

// A job that runs a line of shell, as JSON.
std::string shell_job(const std::string& name, const std::string& script, const std::string& more = "");
Headers bearer(const std::string& token);
// Writes <stem>.crt and <stem>.key: a self-signed certificate for `names`, as in "IP:127.0.0.1".
void make_certificate(const fs::path& stem, const std::string& names);

// A LiveSite, reached through its agent.
class EdgeSite : public LiveSite {
 public:
  using LiveSite::LiveSite;

  // Named after its role, and its system if it has one.
  std::string token(const std::string& role, const std::string& system = "") const;
  void add_user(const std::string& name, const std::string& role, const std::string& password) const;
  Finished ctl_with_input(std::vector<std::string> arguments, const std::string& input) const;
  void apply_system(const std::string& system, const std::string& jobs) const;
  fs::path write(const fs::path& name, std::string_view content) const;
  // Starts one daemon with no `etlctl up` to keep it, and waits until it is ready.
  pid_t start_alone(const std::string& daemon) const;
  // For root: gives the home to kOwner, as whom the daemons then run.
  void hand_over() const;

  // By the keys of var/agent.json.
  std::string address(const std::string& key) const;
  int port(const std::string& key) const;

  // All that the agent's port sends after its greeting.
  std::string talk(const std::string& bytes, const std::string& from = "127.0.0.1") const;
  // The same after AUTH, which must succeed.
  std::string talk_as(const std::string& token, const std::string& bytes) const;
  // Connected, and past the greeting.
  Wire greeted(const std::string& from = "127.0.0.1") const;

  Answer http(const std::string& start, const Headers& headers = {}, const std::string& body = "",
              const std::string& from = "127.0.0.1") const;
  Answer post(const std::string& token, std::string command, const Json& arguments = Json::object()) const;
  // The same, and it must succeed.
  Json call(const std::string& token, const std::string& command, const Json& arguments = Json::object()) const;
  // etlctl --agent, with no home.
  Finished remote(const std::string& token, std::vector<std::string> arguments, const std::string& key = "agent") const;
};

}  // namespace etl::test
