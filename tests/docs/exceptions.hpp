#pragma once

#include <array>
#include <string_view>

namespace etl::test {

// The block of the page that holds `text` is not run. JSON still goes to the validator.
struct Exemption {
  std::string_view page;
  std::string_view text;
  std::string_view reason;
};

inline constexpr std::array kExemptions{
    Exemption{"architecture", "sender -> receive/", "it is a drawing"},
    Exemption{"cluster", R"("system": "BIL")", "it needs Slurm, which cluster_tests starts"},
    Exemption{"transfers", R"("plugin": "get")", "it needs an SFTP server, which transfer_tests starts"},
    Exemption{"transfers", R"("plugin": "mail")", "it needs a mail server, which transfer_tests starts"},
};

// Places outside the test's own folder, and what is used in their stead. All else runs word for word.
struct StandIn {
  std::string_view page;
  std::string_view shown;
  std::string_view used;
};

inline constexpr std::array kStandIns{
    StandIn{"agent", "etl.example.com:6348", "$(address_of agent)"},
    StandIn{"jobs", "/opt/report", "echo"},
    StandIn{"lineage", "/opt/rate", "true"},
    StandIn{"steps", "/srv/finance/", "finance/"},
    StandIn{"teradata", "/usr/lib/etlauto", "$BUILD_TREE/lib/etlauto"},
    StandIn{"teradata", "AUTO_HOME=/ETL", "AUTO_HOME=$AUTO_HOME"},
};

}  // namespace etl::test
