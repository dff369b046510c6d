# Metadata and lineage.

etl_library(mapping etl_base)
target_link_libraries(etl_host PUBLIC etl_mapping)
target_link_libraries(etldata PRIVATE -Wl,--whole-archive,$<TARGET_FILE:etl_mapping>,--no-whole-archive)
set_property(TARGET etldata APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:etl_mapping>)
add_dependencies(etldata etl_mapping)

etl_library(lineage etl_mapping etl_store)
target_link_libraries(etl_api PUBLIC etl_lineage)
etl_library(lineage_cli etl_cli)
target_link_libraries(etlctl PRIVATE etl_lineage_cli)

# Only etllineage links the SQL parser and the spreadsheet writer.
etl_library(derive etl_mapping etl_warehouse etl_store etl_ipc pg_query xlsxwriter)
add_executable(etllineage ${PROJECT_SOURCE_DIR}/daemons/etllineage.cpp)
etl_common(etllineage)
target_link_libraries(etllineage PRIVATE etl_derive)
set_target_properties(etllineage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR})
install(TARGETS etllineage DESTINATION ${ETL_PRIVATE_DIR})
add_dependencies(daemons etllineage)
