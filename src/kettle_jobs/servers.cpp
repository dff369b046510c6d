#include "kettle_jobs/servers.hpp"

#include "home/kettle_settings.hpp"
#include "host/step_context.hpp"
#include "transfer/remote_folder.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {

transfer::Access plain_access(const Entry& entry) {
  return {.ca_file = entry.job.site.settings().ca_file,
          .known_hosts = transfer::default_known_hosts(entry.job.session.step.request.home),
          .cancelled = data::is_cancelled};
}

std::string origin_of(std::string_view scheme, const std::string& host, std::int64_t port) {
  if (host.empty() || host.find_first_of("/@?# ") != std::string::npos || names_variable(host))
    fail("\"{}\" is not the name of a server", host);
  const bool bare_address = host.find(':') != std::string::npos && !host.starts_with('[');
  return fmt::format("{}://{}:{}", scheme, bare_address ? "[" + host + "]" : host, port);
}

}  // namespace etl::kettle
