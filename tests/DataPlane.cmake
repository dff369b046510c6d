etl_sdk_plugin(doubler test-plugins ${CMAKE_CURRENT_SOURCE_DIR}/plugins/doubler.cpp)
foreach(name outside wrong_version no_entry)
  etl_sdk_plugin(${name} test-plugins ${CMAKE_CURRENT_SOURCE_DIR}/plugins/outside.c)
endforeach()
target_compile_definitions(wrong_version PRIVATE VERSION=99)
target_compile_definitions(no_entry PRIVATE ENTRY=something_else)

etl_sdk_plugin(odbc_driver test-drivers ${CMAKE_CURRENT_SOURCE_DIR}/plugins/odbc_driver.c)
set_target_properties(odbc_driver PROPERTIES C_STANDARD 23)

file(GLOB data_support_sources CONFIGURE_DEPENDS data/support/*.cpp)
add_library(etl_data_test_support STATIC ${data_support_sources})
target_link_libraries(etl_data_test_support PUBLIC etldata etl_test_support)
add_dependencies(etl_data_test_support etlstep doubler outside wrong_version no_entry)
if(ETL_PCH)
  target_precompile_headers(etl_data_test_support REUSE_FROM etl_test_support)
endif()

etl_tests(data_tests data/unit etl_data_test_support)
add_dependencies(data_tests etlctl odbc_driver)

# One process for each database, so that its server starts once.
etl_test_program(conformance_tests data/conformance GTest::gmock_main etl_data_test_support)
foreach(database sqlite postgresql mariadb)
  add_test(NAME conformance.${database} COMMAND conformance_tests --gtest_brief=1 --gtest_filter=*/${database}_*)
  set_tests_properties(conformance.${database} PROPERTIES LABELS conformance_tests TIMEOUT 600)
endforeach()

etl_test_program(load_bench bench/load etl_data_test_support)
# It writes millions of records before it can measure anything.
set_source_files_properties(bench/load/samples.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(load_bench etlctl)
