# Metadata and lineage.

etl_library(mapping etl_base)
target_link_libraries(etl_host PUBLIC etl_mapping)
target_link_libraries(etldata PRIVATE -Wl,--whole-archive,$<TARGET_FILE:etl_mapping>,--no-whole-archive)
set_property(TARGET etldata APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:etl_mapping>)
add_dependencies(etldata etl_mapping)
