etl_tests(mask_tests masks etlflow)

# The operators and Kettle steps on databases are tested with the other steps, on every database.
add_dependencies(conformance_tests etlctl etl_plugin_flow)

etl_test_program(flow_tables_bench bench/flow_tables etl_data_test_support)
target_sources(flow_tables_bench PRIVATE bench/load/samples.cpp bench/load/site.cpp)
add_dependencies(flow_tables_bench etlctl etl_plugin_flow)
