# Teradata's tools: their scripts, and the commands that run them on the data plane.

etl_library(teradata_script etldata)
etl_library(bteq etl_teradata_script)
target_link_libraries(etl_plugin_sql PRIVATE etl_bteq)
etl_library(teradata etl_bteq)

# One program answers to the four names, which are in a folder of their own so that a site chooses to put it on PATH.
add_executable(etlteradata ${PROJECT_SOURCE_DIR}/daemons/etlteradata.cpp)
etl_common(etlteradata)
target_link_libraries(etlteradata PRIVATE etl_teradata)
add_dependencies(etlteradata etl_postgres)
set_target_properties(etlteradata PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR})
install(TARGETS etlteradata DESTINATION ${ETL_PRIVATE_DIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR}/teradata)
foreach(name bteq fastload mload fexp)
  file(CREATE_LINK ../etlteradata ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR}/teradata/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR}/teradata DESTINATION ${ETL_PRIVATE_DIR})
