#include "runner/scripts.hpp"

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace etl {

std::vector<OrderedStep> script_steps(const WorkOrder& order) {
  const std::string prefix = to_lower(order.parameters.at("JOB"));
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(order.scripts, absent)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && (name.ends_with(".pl") || name.ends_with(".sh"))) names.insert(name);
  }
  if (names.empty()) {
    fail("the job has no \"steps\", and {} has no script {}*.pl or {}*.sh", order.scripts, prefix, prefix);
  }
  std::vector<OrderedStep> steps;
  for (const std::string& name : names) {
    const std::string path = fs::path(order.scripts) / name;
    OrderedStep step{
        .number = static_cast<int>(steps.size()) + 1, .name = name, .idempotent = order.scripts_idempotent};
    if (name.ends_with(".pl")) {
      step.command = {"perl", path, order.listing};
    } else {
      step.command = {path};
      if (!name.ends_with("0100.sh")) step.command.push_back(order.key.date.iso());
      for (const InputFile& file : order.files) step.command.push_back(file.path.filename());
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace etl
