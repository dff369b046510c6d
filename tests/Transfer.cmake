add_library(etl_transfer_rig STATIC transfer/rig/servers.cpp)
target_link_libraries(etl_transfer_rig PUBLIC etl_data_test_support)
if(ETL_PCH)
  target_precompile_headers(etl_transfer_rig REUSE_FROM etl_test_support)
endif()

etl_tests(transfer_tests transfer/cases etl_transfer_rig)
add_dependencies(transfer_tests etlcourier etlflow)

etl_tests(kettle_job_tests kettle_jobs etl_transfer_rig etlflow)
add_dependencies(kettle_job_tests pan kitchen etlctl etl_plugin_flow)
