# Flows and Kettle: one shared library behind the plugin "flow", `etlctl flow`, pan and kitchen. Operators, functions
# and steps make themselves known as it is loaded.

pkg_check_modules(FLOW_LIBRARIES REQUIRED IMPORTED_TARGET
                  libpcre2-8 libutf8proc pugixml expat libzip libmd zlib)

set(flow_sources)
foreach(folder expression masks operators flow flow_* kettle kettle_*)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  list(APPEND flow_sources ${sources})
endforeach()
add_library(etlflow SHARED ${flow_sources})
etl_common(etlflow)
target_link_libraries(etlflow PUBLIC etldata PRIVATE PkgConfig::FLOW_LIBRARIES cctz Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(etlflow PRIVATE -Wl,-Bsymbolic-functions)
install(TARGETS etlflow DESTINATION ${ETL_PRIVATE_DIR})

etl_module(etl_plugin_flow plugins/flow ${ETL_PRIVATE_DIR}/plugins)
target_link_libraries(etl_plugin_flow PRIVATE etlflow)
include(cmake/Script.cmake)
target_link_libraries(etlflow PRIVATE etl_duktape)

etl_sdk_plugin(luhn examples ${PROJECT_SOURCE_DIR}/config/operators/luhn.c)
