#pragma once

#include <map>
#include <set>
#include <string>

#include "base/json_fwd.hpp"
#include "master/spooler.hpp"
#include "schedule/admission.hpp"

namespace etl {

struct Caller;

// Decides on the deliveries that etlrecv has checked, and on those an operator takes back in.
class IntakeDesk {
 public:
  IntakeDesk(Site& site, Spooler& spooler) : site_(site), spooler_(spooler) {}

  // The requests of etlrecv. `describe_sources` maps each defined source to whether its lines are its records; `admit`
  // answers each delivery with {reason, correction}: why it must wait, or "" once it is dealt with, and whether it
  // waits for a running attempt.
  Json describe_sources(const Json& arguments) const;
  Json admit(const Json& arguments);
  Json report(const Json& arguments);
  // After a commit: tells etlrecv if an attempt that a correction waits for has ended.
  void nudge_receiver();

  Json accept(const Json& arguments, const Caller& caller);
  // Why a delivery that has begun to arrive is not admitted, or why the last one was set aside.
  std::string note_on(const std::string& source, Date date) const;
  // Those that wait in `receive`, as {control, source, date, reason}.
  Json waiting() const;

 private:
  struct Waiting {
    std::string source;
    std::string digits;
    std::string reason;
  };

  // Returns the reason to wait, if it must.
  std::string decide(Delivery delivery, const std::string& digits, const std::string& defect);
  bool assign_job(Delivery& delivery) const;
  std::string repeats_another_date(const Delivery& delivery) const;
  void take_in(Delivery delivery, const Verdict& verdict, bool insist);
  Delivery find_set_aside(const Json& arguments) const;

  Site& site_;
  Spooler& spooler_;
  std::map<std::string, Waiting> waiting_;  // by control file
  std::set<std::string> announced_;         // waiting and stray files that have had their event
  std::set<RunKey> awaited_;                // running, with a correction in `receive`
  bool knows_awaited_ = false;              // a new master does not know what the last one told etlrecv
};

}  // namespace etl
