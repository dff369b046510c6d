file(GLOB flow_support_sources CONFIGURE_DEPENDS flow/support/*.cpp)
add_library(etl_flow_test_support STATIC ${flow_support_sources})
target_link_libraries(etl_flow_test_support PUBLIC etlflow etl_data_test_support)
add_dependencies(etl_flow_test_support etl_plugin_flow)
if(ETL_PCH)
  target_precompile_headers(etl_flow_test_support REUSE_FROM etl_test_support)
endif()

etl_tests(flow_tests flow/unit etl_flow_test_support)

file(GLOB flow_test_parts CONFIGURE_DEPENDS flow/*.cmake)
foreach(part IN LISTS flow_test_parts)
  include(${part})
endforeach()
