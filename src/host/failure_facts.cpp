#include "host/failure_facts.hpp"

#include "host/witness.hpp"
#include "mapping/mapping.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::data {

Json facts_of_failure(const StepRequest& request, Connection& connection) try {
  if (request.key.job.empty() || is_cancelled()) return nullptr;
  connection.rollback();
  Witness witness(request);
  const Json options = request.step.options.flatten();
  for (const auto& [path, value] : options.items()) {
    if (!value.is_string()) continue;
    const std::string text = value;
    const auto attached = request.step.attachments.find(text);
    witness.ran(attached != request.step.attachments.end() ? attached->second
                : path.ends_with("table")                  ? "FROM " + text
                                                           : text);
  }
  Json facts{{"actions", Json::array()}, {"objects", witness.facts(&connection).at("objects")}};
  facts["fingerprint"] = lineage::digest_of(dump_json(facts));
  return facts;
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace etl::data
