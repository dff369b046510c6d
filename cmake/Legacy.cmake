# `etlctl import`. Only the module that copies the old repository needs ODBC.

etl_library(legacy etl_cli etl_intake ${CMAKE_DL_LIBS})
target_link_libraries(etlctl PRIVATE etl_legacy)

etl_module(etl_legacy_copy src/legacy_copy ${ETL_PRIVATE_DIR})
target_link_libraries(etl_legacy_copy PRIVATE SQLite::SQLite3)
add_dependencies(etlctl etl_legacy_copy)
