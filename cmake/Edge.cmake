# etlagent, and the helper that makes outgoing connections. No other program links OpenSSL.
find_package(OpenSSL 3 REQUIRED)
find_package(CURL REQUIRED)

etl_library(net etl_daemon OpenSSL::SSL)
etl_library(alerts etl_api etl_net)
etl_library(agent etl_alerts)
etl_library(courier etl_transfer etl_home OpenSSL::SSL)

etl_program(etlagent etl_agent)

add_executable(etlcourier ${PROJECT_SOURCE_DIR}/daemons/etlcourier.cpp)
etl_common(etlcourier)
target_link_libraries(etlcourier PRIVATE etl_courier)
set_target_properties(etlcourier PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR})
install(TARGETS etlcourier DESTINATION ${ETL_PRIVATE_DIR})
add_dependencies(etlagent etlcourier)
add_dependencies(daemons etlagent)
