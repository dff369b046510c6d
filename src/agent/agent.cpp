#include "agent/agent.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <cstdlib>

#include "agent/protocol.hpp"
#include "agent/web.hpp"
#include "alerts/postmaster.hpp"
#include "base/json.hpp"
#include "daemon/daemon.hpp"
#include "daemon/log.hpp"
#include "ipc/courier.hpp"

namespace etl {
namespace {

// As a client would write it. A certificate is likely to be for the server's name.
std::string address_of(const Listener& listener, const std::vector<std::string>& names) {
  Endpoint endpoint = listener.endpoint;
  if (endpoint.host == "0.0.0.0" || endpoint.host == "::")
    endpoint.host = listener.tls && !names.empty() ? names[0] : endpoint.host == "::" ? "::1" : "127.0.0.1";
  return endpoint.text();
}

class Agent {
 public:
  explicit Agent(Daemon& daemon)
      : network_(*daemon.settings().network),
        desk_(daemon.loop(), daemon.home(), daemon.settings()),
        web_(daemon.loop(), desk_, [this] { return count_connections(); }),
        agent_port_(daemon.loop(), network_.agent, "agent",
                    [this](std::shared_ptr<Connection> client) { serve_agent_protocol(std::move(client), desk_); }),
        http_port_(
            daemon.loop(), network_.console, "console",
            [this](std::shared_ptr<Connection> client) { serve_http(std::move(client), network_.console, web_); }),
        postmaster_(daemon.loop(), daemon.home(), daemon.settings()) {
    publish_addresses();
  }

 private:
  std::map<std::string, int> count_connections() const {
    return {{"agent", agent_port_.connections()}, {"console", http_port_.connections()}};
  }

  void publish_addresses() const {
    Json addresses;
    const auto add = [&](const std::string& key, const Port& port, const char* clear, const char* encrypted) {
      for (const Listener& listener : port.listeners()) {
        const std::string name = addresses.contains(key) ? key + "_tls" : key;
        addresses[name] = (listener.tls ? encrypted : clear) + address_of(listener, network_.console_names);
        log_info("{} listens on {}", name, listener.endpoint.text());
      }
    };
    add("agent", agent_port_, "", "tls://");
    add("console", http_port_, "http://", "https://");
    try {
      write_file_durably(agent_addresses_file(desk_.home), dump_json(addresses, 2) + "\n");
    } catch (const Error& error) {
      // A full disk is just when alerts and the console are needed.
      log_warning("{}", error.what());
    }
  }

  const NetworkSettings& network_;
  Desk desk_;
  Web web_;
  Port agent_port_;
  Port http_port_;
  Postmaster postmaster_;
};

void prepare_process() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  // With an arena for each worker and a sliding threshold, the memory of one large answer would be kept for good.
  ::mallopt(M_ARENA_MAX, 2);
  ::mallopt(M_TRIM_THRESHOLD, 1 << 20);
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
}

int run(const Invocation& invocation) {
  prepare_process();
  Daemon daemon("etlagent", invocation.home());
  Agent agent(daemon);
  // Workers may be waiting for a mail server or the master, so nothing is destroyed. All they do survives being cut
  // off.
  try {
    std::_Exit(daemon.serve());
  } catch (const std::exception& error) {
    write_log(LogLevel::Error, error.what());
    std::_Exit(1);
  }
}

}  // namespace

int run_agent(int argc, char** argv) {
  return daemon_main({"etlagent", "Serves the agent protocol, the HTTP API and the console, and sends alerts."}, run,
                     argc, argv);
}

}  // namespace etl
