file(GLOB edge_rig_sources CONFIGURE_DEPENDS edge/rig/*.cpp)
add_library(etl_edge_rig STATIC ${edge_rig_sources})
target_link_libraries(etl_edge_rig PUBLIC etl_test_rig)
if(ETL_PCH)
  target_precompile_headers(etl_edge_rig REUSE_FROM etl_test_support)
endif()

etl_tests(edge_tests edge/cases etl_edge_rig etl_master)
add_dependencies(edge_tests daemons)

etl_test_program(edge_bench bench/edge etl_edge_rig)
add_dependencies(edge_bench daemons)
