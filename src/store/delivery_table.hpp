#pragma once

#include <optional>
#include <vector>

#include "schedule/state.hpp"
#include "spool/delivery.hpp"
#include "store/database.hpp"

namespace etl {

// The hash of a file that ETL Automation received, which is known only by its name and size.
inline constexpr std::string_view kUnknownHash = "imported";

// Sets its id.
void add_delivery(Database& store, Delivery& delivery);
// Writes all but its files, which do not change.
void update_delivery(Database& store, const Delivery& delivery);
Delivery read_delivery(const Database& store, std::int64_t id);
Part as_part(const Delivery& delivery);

std::vector<Delivery> accepted_deliveries(const Database& store, const std::string& source, Date date);
// Another date for which the delivery's source had a file of this name and content accepted.
std::optional<Date> other_date_with_file(const Database& store, const Delivery& delivery, const DeliveredFile& file);

}  // namespace etl
