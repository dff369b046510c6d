#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>

#include "base/process.hpp"
#include "home/home.hpp"
#include "step/protocol.hpp"
#include "support/temp_folder.hpp"
#include "warehouse/connection.hpp"

namespace etl::test {

using Lines = std::vector<std::string>;
using ::testing::HasSubstr;
using ::testing::Not;

struct Ran : StepResult {
  int status = 0;  // as waitpid gives it
  std::string log;

  // The counts that are not 0, as in "3 read, 3 inserted"; or the outcome and the message.
  std::string summary() const;
};

// A running etlstep.
class StepProcess {
 public:
  StepProcess(const std::string& mode, const Json& request, const std::map<std::string, std::string>& environment = {});
  ~StepProcess();

  pid_t pid() const { return pid_; }
  std::string log() const;
  std::string answer();
  Ran finish();

 private:
  Fd log_ = memory_file();
  Fd answer_ = memory_file();
  pid_t pid_ = 0;
  int status_ = 0;
};

// A home with a warehouse, in which steps run through the real etlstep. Each step is a new run of 2024-06-01, unless
// `key` is changed first.
class StepRig : public ::testing::Test {
 protected:
  StepRig();

  // Adds a connection to etc/etl.json.
  void add_connection(const std::string& name, const Json& settings);
  // The test's own session, which sees only what is committed.
  data::Connection& db();
  void sql(const std::string& statements);
  // Each row with | between its fields and ~ for NULL.
  Lines rows(const std::string& query);

  // `step` is the step's JSON, with "plugin". Each file is given by its content.
  StepRequest request(const std::string& step, const Lines& files = {});
  Ran run(const StepRequest& request) { return StepProcess("run", request).finish(); }
  Ran run(const std::string& step, const Lines& files = {}) { return run(request(step, files)); }
  // The summary of a load into the table t, with further options as in `"mode": "replace"`.
  std::string load(const std::string& options, const std::string& content);
  // The same for a given date of one job, in a new generation.
  std::string load_on(const std::string& date, const std::string& options, const std::string& content);
  std::vector<Json> rejects() const;

  TempFolder folder;
  Home home{folder.path()};
  LedgerKey key{"home-1", "", Date::parse("2024-06-01"), "SRC#1", 1, 1};
  std::unique_ptr<data::Connection> session;

 private:
  Json settings_ = Json::object();
  int serial_ = 0;
};

}  // namespace etl::test
