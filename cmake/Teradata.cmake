# What a site brings from Teradata: its tools' scripts, its logon files, and the pre-check.

# etl_teradata_program(NAME DEPENDENCY...) makes and installs lib/etlauto/NAME from daemons/NAME.cpp.
function(etl_teradata_program name)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/daemons/${name}.cpp)
  etl_common(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR})
  install(TARGETS ${name} DESTINATION ${ETL_PRIVATE_DIR})
endfunction()

etl_library(teradata_script etldata)
etl_library(bteq etl_teradata_script)
target_link_libraries(etl_plugin_sql PRIVATE etl_bteq)

# One program answers to the four names, which are in a folder of their own so that a site chooses to put it on PATH.
etl_library(teradata etl_bteq)
etl_teradata_program(etlteradata etl_teradata)
add_dependencies(etlteradata etl_postgres etl_mariadb)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR}/teradata)
foreach(name bteq fastload mload fexp)
  file(CREATE_LINK ../etlteradata ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR}/teradata/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR}/teradata DESTINATION ${ETL_PRIVATE_DIR})

etl_library(ice_code etl_base OpenSSL::Crypto)
etl_teradata_program(ice_code etl_ice_code)
set_target_properties(ice_code PROPERTIES OUTPUT_NAME IceCode.exe)

etl_library(dry_load etldata)
etl_teradata_program(etlprecheck etl_dry_load)
add_dependencies(etlprecheck etl_postgres etl_mariadb)
target_link_libraries(etl_intake PUBLIC etl_step)

etl_library(teradata_cli etl_intake)
target_link_libraries(etlctl PRIVATE etl_teradata_cli)
add_dependencies(etlctl ice_code etlprecheck)
