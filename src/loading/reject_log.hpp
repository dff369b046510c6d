#pragma once

#include "host/step_context.hpp"
#include "loading/load.hpp"

namespace etl::data {

// One line of JSON, as in the rejects file.
std::string encode_reject(const Reject& reject);
Reject decode_reject(std::string_view line);
Reject refused_by_database(Reject reject, const std::string& reason);

// Writes a load's rejects to its file, and fails the load when they pass its limit.
class RejectLog {
 public:
  RejectLog(StepContext& context, RejectLimit limit, LoadObserver* observer = nullptr);

  // Forgets all, as the load starts over.
  void restart();
  void add(std::vector<Reject>& rejects);
  bool would_pass_limit(std::size_t more) const;
  // Applies a limit that is a share, and makes the file durable.
  void finish(std::int64_t read);
  std::int64_t count() const { return count_; }

 private:
  [[noreturn]] void give_up(const std::string& limit) const;

  StepContext& context_;
  RejectLimit limit_;
  LoadObserver* observer_;
  Fd file_;
  std::int64_t count_ = 0;
  std::string first_;
};

// A table that receives the rejects too, whether the load succeeds or fails.
void ensure_error_table(Connection& connection, const std::string& name);
void fill_error_table(StepContext& context, const std::string& name, const std::string& target);

}  // namespace etl::data
