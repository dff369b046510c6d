#pragma once

#include "base/object_reader.hpp"
#include "flow/front_end.hpp"

namespace etl::flow {

// "512MB" or "2GB"; the empty text gives the default.
std::size_t parse_memory(const std::string& text);
// Runs or previews the file, and commits or rolls back all that it wrote.
void run_and_commit(const FlowFile& file, Context& context);

// The step "flow" of a job.
class FlowStep {
 public:
  static const std::uint32_t kFlags;
  static std::vector<std::string_view> keys() { return {"file", "steps", "params", "memory", "folder"}; }

  FlowStep(data::StepContext& step, const ObjectReader& options);

  void check();
  void prepare();
  void run();

 private:
  Context context_for(Session& session) const;

  data::StepContext& step_;
  FlowFile file_;
  fs::path stored_folder_;
  ParameterMap parameters_;
  std::string memory_;
};

}  // namespace etl::flow
