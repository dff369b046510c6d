#pragma once

// Which dates of an upstream job a run reads, and the reverse.

#include <optional>
#include <vector>

#include "schedule/state.hpp"

namespace etl {

// The run that stands for `key`: itself if it is due or exists, else the job's latest earlier one, if any.
std::optional<Date> standing_date(const World& world, RunKey key);
// The first date after `key` for which it no longer stands.
Date stands_until(const World& world, RunKey key);

// The upstream's dates that the dependant's run for `date` reads, skipped ones included.
std::vector<Date> dates_read(const World& world, const Edge& edge, Date date);
// The dependant's dates, due or not, whose runs read the upstream's `date`.
std::vector<Date> dates_reading(const World& world, const Edge& edge, Date date);

// The upstream's first date that keeps the link from being met.
std::optional<Date> first_unmet(const World& world, const Edge& edge, const Run& run);
// Whether the link can never be met: the upstream was skipped, or was to fail and did not.
bool link_is_dead(const World& world, const Edge& edge, Date date);
// A dead link that rules the run out.
const Edge* ruling_out(const World& world, RunKey key);

// Whether one of the jobs that create this run has a run of the same date to do so.
bool has_creator_on_date(const World& world, RunKey key);
// Whether it needs no source in particular, yet nothing but a delivery creates its runs.
bool lives_on_deliveries(const Job& job);
// Whether a run that does not exist is still to come.
bool still_expected(const World& world, RunKey key);

}  // namespace etl
