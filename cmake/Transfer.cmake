# File transfer, mail and waiting: one library behind four steps, etlcourier and Kettle's entries. It loads libcurl when
# it first transfers. Whoever links it brings etl_home or etldata.

etl_library(transfer fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
foreach(plugin get put mail wait)
  etl_data_module(etl_plugin_${plugin} plugins/${plugin} ${ETL_PRIVATE_DIR}/plugins)
  target_link_libraries(etl_plugin_${plugin} PRIVATE etl_transfer)
endforeach()
