#include "ipc/courier.hpp"

#include "base/json.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace etl {

std::string run_courier(const std::string& errand, const Json& order) {
  Finished finished = run_program({.argv = {install_prefix() / "lib/etlauto/etlcourier", errand}}, dump_json(order));
  if (finished.exit_code == 0) return std::move(finished.out);
  throw Unreachable(finished.err.empty() ? "etlcourier " + describe_exit(finished.status)
                                         : std::string(trim(finished.err)));
}

}  // namespace etl
