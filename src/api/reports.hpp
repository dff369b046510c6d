#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/json_fwd.hpp"
#include "home/grant.hpp"
#include "home/home.hpp"
#include "model/zone.hpp"
#include "store/database.hpp"

namespace etl {

// What can be answered from the store alone. Lists come oldest first, and times in the home's zone.
class Reports {
 public:
  static constexpr std::int64_t kDefaultLimit = 100'000;

  // They show only the systems of the grant.
  Reports(std::unique_ptr<Database> store, const Zone& zone, Grant grant = {});
  explicit Reports(const Home& home);

  Json status(const Json& arguments) const;
  Json history(const Json& arguments) const;
  Json events(const Json& arguments) const;
  Json deliveries(const Json& arguments) const;
  Json audit(const Json& arguments) const;
  Json jobs(const Json& arguments) const;
  Json versions(const Json& arguments) const;
  Json alerts(const Json& arguments) const;
  // `kind` is "token" or "user".
  Json accounts(const std::string& kind) const;
  // The applied definitions as the documents of job files.
  Json definitions(const Json& arguments) const;

  // One run's status, also after its history is cleaned; empty if there is no such run.
  std::string run_status(const std::string& job, Date date) const;
  // Throws NotFound, with the nearest name.
  std::int64_t job_id(const std::string& name) const;
  // An SQL condition that holds where the column has a system that may be shown.
  std::string visible(std::string_view column) const;
  const Database& store() const { return *store_; }
  const Zone& zone() const { return zone_; }

 private:
  // Runs `select` with the filters that the arguments ask for. `table` is the alias that has job_id and date.
  Json list(const std::string& select, const std::string& table, const std::string& newest_first, const Json& arguments,
            const std::string& condition = "1", const std::string& value = {}) const;

  std::unique_ptr<Database> store_;
  Zone zone_;
  Grant grant_;
};

}  // namespace etl
