#include "attempt/work_order.hpp"

namespace etl {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OrderedStep, number, name, command, plugin, options, connection, idempotent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkOrder, home, key.home, key.job, key.date, key.delivery, key.generation, attempt,
                                   ledger_cleaned, steps, scripts, scripts_idempotent, attachments, first_step, vouched,
                                   parameters, listing, files, timeout, log, rejects, utc_offset, scripts_done, session,
                                   listing_path, progress_file, fence, lease, environment, stamps)

std::string WorkOrder::serialise() const { return dump_json(*this); }

WorkOrder WorkOrder::parse(const std::string& text) { return Json::parse(text); }

}  // namespace etl
