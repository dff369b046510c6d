#pragma once

#include <gmock/gmock.h>

#include <memory>

#include "cluster/rig/cluster.hpp"
#include "warehouse/connection.hpp"

namespace etl::test {

using testing::HasSubstr;
using testing::Not;

// A home whose warehouse is a new database on PostgreSQL. The nodes see neither its var nor its etc.
class ClusterTest : public testing::Test {
 protected:
  static constexpr const char* kDate = "2024-06-01";

  ClusterTest();

  // All of them run on the cluster unless they say otherwise.
  void start(const std::string& jobs);
  void run(const std::string& job) const { site.ctl({"run", "T." + job, "--date", kDate}); }
  std::string message(const std::string& job) const { return site.run(job, kDate)["message"]; }
  Json attempts(const std::string& job) const { return site.json({"history", "T." + job, "--date", kDate}); }
  std::vector<std::string> outcomes(const std::string& job) const;
  // Waits until `why` says so, and returns all that it says.
  std::string await_reason(const std::string& job, const std::string& words) const;
  // The same for any condition that takes a process to look at.
  [[nodiscard]] static bool in_time(const std::function<bool()>& condition);
  std::string file(const std::string& name) const;

  Cluster& cluster = Cluster::get();
  ConnectionSettings warehouse;
  LiveSite site;
  Gate gate{site};
  std::unique_ptr<data::Connection> db;
};

}  // namespace etl::test
