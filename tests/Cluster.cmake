etl_tests(runner_tests runner etl_test_rig etl_runner etl_store)
add_library(showing MODULE plugins/showing.cpp)
target_link_libraries(showing PRIVATE etldata)
set_target_properties(showing PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-plugins)
add_dependencies(runner_tests daemons showing)

file(GLOB cluster_rig_sources CONFIGURE_DEPENDS cluster/rig/*.cpp)
add_library(etl_cluster_rig STATIC ${cluster_rig_sources})
target_link_libraries(etl_cluster_rig PUBLIC etl_test_rig)
if(ETL_PCH)
  target_precompile_headers(etl_cluster_rig REUSE_FROM etl_test_support)
endif()

# One process for each suite, so that its cluster starts once.
etl_test_program(cluster_tests cluster/cases etl_cluster_rig etl_data_test_support)
add_dependencies(cluster_tests daemons rate_calls etl_plugin_flow)
foreach(suite Jobs Faults)
  add_test(NAME cluster.${suite} COMMAND cluster_tests --gtest_filter=Cluster${suite}.*)
  set_tests_properties(cluster.${suite} PROPERTIES LABELS cluster TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()

etl_test_program(cluster_bench bench/cluster etl_cluster_rig)
add_dependencies(cluster_bench daemons)
