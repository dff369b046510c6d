#pragma once

#include <map>
#include <string>

#include "legacy/old_site.hpp"

namespace etl::legacy {

// By path within the folder.
using Texts = std::map<fs::path, std::string>;

Texts make_job_files(const OldSite& site);
// The "alerts" of etc/etl.json; null if no job has a notification.
Json make_alerts(OldSite& site);
// Reports the jobs whose scripts will not run.
void check_scripts(const OldSite& site, const fs::path& app);

}  // namespace etl::legacy
