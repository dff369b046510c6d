#include "master/node_orders.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "home/settings.hpp"

namespace etl {
namespace {

// The rest of the master's environment may hold passwords, and the order lies on a shared disk.
bool is_passed_on(const std::string& name, const ClusterSettings& cluster) {
  constexpr std::array<std::string_view, 10> kUsual{"PATH", "HOME",     "USER",    "LOGNAME",    "LANG",
                                                    "TZ",   "PERL5LIB", "ODBCINI", "ODBCSYSINI", "LD_LIBRARY_PATH"};
  return name.starts_with("AUTO_") || name.starts_with("LC_") || std::ranges::count(kUsual, name) > 0 ||
         std::ranges::count(cluster.environment, name) > 0;
}

}  // namespace

WorkOrder order_for_node(WorkOrder order, const SharedFolder& folder, const ClusterSettings& cluster) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (name.size() < text.size() && is_passed_on(name, cluster))
      order.environment[name] = escape_bytes(text.substr(name.size() + 1));
  }
  order.environment["AUTO_HOME"] = escape_bytes(order.home);
  order.environment[kAttemptVariable] = order.fence;
  order.environment[kNodeSettingsVariable] = escape_bytes(folder.settings_file().native());
  order.lease = folder.lease();
  order.progress_file = folder.progress_file();
  const auto add_stamp = [&](const fs::path& file) {
    if (const auto stamp = stamp_of(file)) order.stamps[escape_bytes(file.native())] = *stamp;
  };
  for (const InputFile& file : order.files) add_stamp(file.path);
  add_stamp(order.listing_path);
  return order;
}

}  // namespace etl
