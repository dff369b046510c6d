#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"

namespace etl {
struct StepRequest;
namespace lineage {
struct DataObject;
struct Write;
}  // namespace lineage
}  // namespace etl

namespace etl::data {

class Connection;

// Takes down what a step reads and writes, for lineage. It parses no SQL, which etllineage does later, and what goes
// wrong in it is recorded as unknown and never thrown. An empty name of a connection means the step's own.
class Witness {
 public:
  explicit Witness(const StepRequest& request);
  ~Witness();

  // One statement on the step's connection; best with its ${...} still in it, so that it reads the same each night.
  void ran(std::string_view sql);
  // The same for SQL that a program made, whose literals are data.
  void ran_generated(std::string_view sql);
  // A plugin put rows of its own making into these columns.
  void inserted(std::string_view table, const std::vector<std::string>& columns);
  void unknown(const std::string& reason);

  // These give the object's name to use in a Write.
  std::string table(std::string_view name, std::string_view connection = {});
  std::string query(std::string_view sql, const std::vector<std::string>& fields, std::string_view connection = {});
  // The delivery's files, or those that `pattern` chooses. Fields are in the file's order.
  std::string delivery(const std::vector<std::string>& fields, std::string_view pattern = {});
  std::string file(std::string_view path, const std::vector<std::string>& fields);
  void wrote(const lineage::Write& write);

  // Looks up the tables of another connection than the step's. Call it when that connection's work is over.
  void consult(std::string_view name, Connection& connection);
  // After the step's commit. Null if the step did not run as part of a job.
  Json facts(Connection* connection);

 private:
  struct Notes;
  std::unique_ptr<Notes> notes_;
};

}  // namespace etl::data
