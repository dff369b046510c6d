#pragma once

#include <map>
#include <optional>
#include <vector>

#include "master/site.hpp"
#include "spool/delivery.hpp"

namespace etl {

// One run of a job under ETL Automation.
struct OldSession {
  std::int64_t id = 0;
  Date date;
  Instant started = 0;
  Instant ended = 0;
  bool done = false;
  bool had_files = false;
  std::optional<Delivery> delivery;
};

// Moves one job's history from the copy of the old repository into the store.
class ImportedHistory {
 public:
  ImportedHistory(Site& site, const Database& copy, JobId id);

  // In the order in which they ran.
  std::vector<OldSession> sessions;
  // Those whose session has no row: it has yet to end, or was purged.
  std::map<std::int64_t, Delivery> loose_deliveries;

  // "YYYY-MM-DD HH:MM:SS" in the home's zone.
  std::optional<Instant> instant(std::string_view text) const;
  // Stores it as the next part of its date, and finds its files if they are still kept.
  void store_delivery(Delivery& delivery, const std::string& source);
  void store_attempt(const OldSession& session, int number);

 private:
  void read_sessions();
  void read_received_files();
  void locate(Delivery& delivery, const fs::path& folder) const;

  Site& site_;
  const Database& copy_;
  JobId id_;
  const Job& job_;
  std::string short_name_;
  std::map<std::optional<Date>, int> parts_;
};

}  // namespace etl
