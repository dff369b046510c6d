file(GLOB rig_sources CONFIGURE_DEPENDS rig/*.cpp)
add_library(etl_test_rig STATIC ${rig_sources})
target_link_libraries(etl_test_rig PUBLIC etl_test_support etl_schedule etl_attempt etl_ipc)
if(ETL_PCH)
  target_precompile_headers(etl_test_rig REUSE_FROM etl_test_support)
endif()

etl_tests(unit_tests unit etl_test_rig etl_master etl_intake etl_runner)
etl_tests(system_tests system etl_test_rig etl_clean etl_formats)
add_dependencies(system_tests daemons doubler wrong_version)

etl_test_program(night_bench bench/night etl_test_rig etl_store)
add_dependencies(night_bench daemons)
