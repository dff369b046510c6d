#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "api/caller.hpp"
#include "api/reports.hpp"
#include "home/settings.hpp"

namespace etl {

// One caller's way to the commands. It blocks, and belongs to one thread.
class Gateway {
 public:
  // For this process's user.
  explicit Gateway(Home home);
  // For someone whom the agent has authenticated. `store` is a connection that it has open, if any.
  Gateway(Home home, Settings settings, Caller caller, std::unique_ptr<Database> store = nullptr);

  const Home& home() const { return home_; }
  const Caller& caller() const { return caller_; }
  const Settings& settings();
  const Reports& reports();

  // Checks the caller's right and the arguments, and runs the command where it belongs.
  Json call(std::string_view command, Json arguments);
  // Passes a command to its handler in the master, which checks it again and audits it.
  Json forward(const std::string& command, const Json& arguments) const;

 private:
  Home home_;
  std::optional<Settings> settings_;
  Caller caller_;
  bool on_behalf_ = false;
  std::unique_ptr<Database> store_;
  std::optional<Reports> reports_;
};

}  // namespace etl
