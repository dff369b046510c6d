#pragma once

#include <string>

#include "attempt/shared_folder.hpp"
#include "attempt/work_order.hpp"
#include "home/cluster_settings.hpp"

namespace etl {

// Adds what a slave on another host cannot inherit or see for itself. It looks at the delivery's files.
WorkOrder order_for_node(WorkOrder order, const SharedFolder& folder, const ClusterSettings& cluster);

}  // namespace etl
