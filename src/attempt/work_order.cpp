#include "attempt/work_order.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace etl {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OrderedStep, number, name, command, plugin, options, connection, idempotent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkOrder, home, key.home, key.job, key.date, key.delivery, key.generation, attempt,
                                   ledger_cleaned, steps, scripts, scripts_idempotent, attachments, first_step, vouched,
                                   parameters, listing, files, timeout, log, rejects, utc_offset, scripts_done, session,
                                   listing_path, progress_file, fence, lease, environment, stamps)

std::string WorkOrder::serialise() const { return dump_json(*this); }

WorkOrder WorkOrder::parse(const std::string& text) { return Json::parse(text); }

// stat may answer from a cache; open may not.
std::optional<std::int64_t> stamp_of(const fs::path& file) {
  const Fd opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!opened || ::fstat(opened.get(), &status) != 0) return std::nullopt;
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

}  // namespace etl
