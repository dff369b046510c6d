#pragma once

#include "base/json.hpp"
#include "teradata/insert_source.hpp"
#include "teradata/tool.hpp"

namespace etl::data {

// The files that earlier calls of a FastLoad job named before they paused. They are only noted, under var/fastload, and
// the call with END LOADING loads all in one transaction.
class PausedLoad {
 public:
  // Throws if another FastLoad is at work on the table.
  PausedLoad(Tool& tool, const std::string& table);

  std::size_t calls() const { return calls_.size(); }
  // Whether this attempt at a scheduled job began it.
  bool is_our_own() const;
  // Notes the task's files. Throws, having noted that too, if one is missing.
  void add(const LoadTask& task);
  // Throws if a file has changed since, or was missing and never came.
  std::vector<InsertSource::Part> parts(const LoadTask& last) const;
  void forget();

 private:
  Json keep(const fs::path& path, std::size_t number) const;

  Tool& tool_;
  fs::path folder_;
  Fd lock_;
  Json calls_ = Json::array();
};

}  // namespace etl::data
