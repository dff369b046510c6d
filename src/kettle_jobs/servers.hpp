#pragma once

#include "kettle_jobs/entry.hpp"
#include "transfer/access.hpp"

namespace etl::kettle {

// With the home's certificates and host keys, and no user.
transfer::Access plain_access(const Entry& entry);
// scheme://host:port. It throws for a host that would be read as more than one.
std::string origin_of(std::string_view scheme, const std::string& host, std::int64_t port);

}  // namespace etl::kettle
