#pragma once

#include <map>
#include <string>

#include "base/json_fwd.hpp"
#include "model/job.hpp"

namespace etl {

// What the step's definition shows of running it for an older date. `attachments` has the files of its job.
GoingBack judge_going_back(const Json& step, const std::map<std::string, std::string>& attachments);

}  // namespace etl
