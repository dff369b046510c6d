#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"

namespace etl::legacy {

// What an import did not carry, what will behave differently, and what needs a look.
class Report {
 public:
  // `topic` is one of those in report.cpp. `subject` is mostly a job.
  void add(std::string_view topic, std::string subject = {}, std::string detail = {});

  // [{kind, topic, subject, detail, message}]
  Json json() const;
  std::string text() const;

 private:
  struct Finding {
    std::string subject;
    std::string detail;
  };

  std::map<std::size_t, std::vector<Finding>> findings_;  // by the topic's place
};

}  // namespace etl::legacy
