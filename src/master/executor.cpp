#include "master/executor.hpp"

namespace etl {

AttemptEnd end_of(const Journal& journal, const std::string& cause) {
  using Kind = AttemptEnd::Kind;
  static_assert(static_cast<Kind>(Ending::Done) == Kind::Done && static_cast<Kind>(Ending::Failed) == Kind::Failed &&
                static_cast<Kind>(Ending::Interrupted) == Kind::Interrupted &&
                static_cast<Kind>(Ending::Unknown) == Kind::Unknown);
  if (journal.ending) return {static_cast<Kind>(*journal.ending), 0, journal.message};
  if (journal.unrepeatable.empty()) return {Kind::Interrupted, 0, "interrupted: " + cause};
  return {Kind::Unknown, 0,
          journal.unrepeatable + ": interrupted, as " + cause +
              "; its effect is unknown: see what it did, then use `etlctl rerun` or `etlctl mark`"};
}

}  // namespace etl
