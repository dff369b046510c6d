// The step "flow": our own flows, and Kettle's transformations and jobs.

#include "flow_commands/flow_step.hpp"
#include "host/builtin.hpp"

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::flow::FlowStep>(); }
