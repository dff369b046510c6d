#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "warehouse/connection.hpp"

namespace etl::flow {

struct Session;

// The connections of a run, opened when first asked for, and shared by its steps. The empty name is the job step's own
// connection. In a check, asking for any throws NotYetKnown; in a preview nothing is committed.
class Databases {
 public:
  explicit Databases(Session& session) : session_(session) {}

  // Adds a name to those of the settings.
  void define(const std::string& name, ConnectionSettings settings);
  // The name itself, or for the empty one that of the job step's connection.
  std::string resolve(const std::string& name) const;
  const ConnectionSettings& settings(const std::string& name) const;

  // `user` is the asking operator. If another holds the connection, it is first made to let go.
  data::Connection& reading(const std::string& name, const void* user = nullptr);
  // The same, inside a transaction that ends with the run. It throws in a preview.
  data::Connection& writing(const std::string& name, const void* user = nullptr);
  // Lets a writer or a cursor keep the connection busy between chunks. `release` is called, once, when anyone else
  // asks for it or the run commits. The user must call `let_go` when it is done, and when it is destroyed.
  void hold(const std::string& name, const void* user, std::function<void()> release);
  void let_go(const void* user);

  // Whether a connection other than the job step's has been written to.
  bool wrote_elsewhere() const;
  // These leave the job step's own transaction to the host, unless the session has left it.
  void commit();
  void roll_back();
  void release_all();

 private:
  enum class Transaction : std::uint8_t { None, Reading, Writing };
  struct Open {
    std::unique_ptr<data::Connection> owned;  // none for the job step's
    data::Connection* connection = nullptr;
    Transaction transaction = Transaction::None;  // of our own
    const void* holder = nullptr;
    std::function<void()> release;
  };

  Open& open(const std::string& name, const void* user);
  bool in_step_transaction(const Open& entry) const;

  Session& session_;
  std::map<std::string, ConnectionSettings> defined_;
  std::map<std::string, Open> open_;
};

}  // namespace etl::flow
