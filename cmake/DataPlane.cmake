# The data plane: one shared library behind etlstep, the built-in plugins and etlctl's load and sql.

pkg_check_modules(ODBC REQUIRED IMPORTED_TARGET odbc odbcinst)
pkg_check_modules(PACKING REQUIRED IMPORTED_TARGET zlib libzstd)
pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(LIBMARIADB REQUIRED IMPORTED_TARGET libmariadb)
# Only their headers are used.
pkg_check_modules(HEADERS_ONLY REQUIRED libhwy libxxhash)

etl_library(rows etl_base Threads::Threads)
etl_library(formats etl_rows etl_step PkgConfig::PACKING simdjson)
etl_library(warehouse etl_formats etl_home PkgConfig::ODBC SQLite::SQLite3 ${CMAKE_DL_LIBS})
etl_library(host etl_warehouse)
etl_library(loading etl_host)
etl_library(data_commands etl_host)

# The libraries above are joined so that there is one copy of their state, such as the cancellation flag.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/etldata.cpp CONTENT "")
add_library(etldata SHARED ${PROJECT_BINARY_DIR}/etldata.cpp)
set(etl_data_parts etl_base etl_home etl_step etl_rows etl_formats etl_warehouse etl_host etl_loading etl_data_commands)
add_dependencies(etldata ${etl_data_parts})
foreach(part IN LISTS etl_data_parts)
  target_link_libraries(etldata PRIVATE -Wl,--whole-archive,$<TARGET_FILE:${part}>,--no-whole-archive)
  set_property(TARGET etldata APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:${part}>)
endforeach()
target_link_libraries(etldata PRIVATE etl_command PkgConfig::ODBC PkgConfig::PACKING SQLite::SQLite3 Threads::Threads
                      simdjson
                      PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(etldata PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
# Calls within it need no look-up when it is loaded.
target_link_options(etldata PRIVATE -Wl,-Bsymbolic-functions)
install(TARGETS etldata DESTINATION ${ETL_PRIVATE_DIR})

# etl_module(TARGET FOLDER DESTINATION) makes DESTINATION/<FOLDER's name>.so, for dlopen.
function(etl_module target folder destination)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  cmake_path(GET folder FILENAME name)
  add_library(${target} MODULE ${sources})
  etl_common(${target})
  target_link_libraries(${target} PRIVATE etldata)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  install(TARGETS ${target} DESTINATION ${destination})
endfunction()

# The same, for one that is built whenever etlstep is.
function(etl_data_module target folder destination)
  etl_module(${target} ${folder} ${destination})
  add_dependencies(etlstep ${target})
endfunction()

add_executable(etlstep ${PROJECT_SOURCE_DIR}/daemons/etlstep.cpp)
etl_common(etlstep)
target_link_libraries(etlstep PRIVATE etldata)
set_target_properties(etlstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR})
install(TARGETS etlstep DESTINATION ${ETL_PRIVATE_DIR})

etl_data_module(etl_postgres src/postgres ${ETL_PRIVATE_DIR})
target_link_libraries(etl_postgres PRIVATE PkgConfig::LIBPQ)
etl_data_module(etl_mariadb src/mariadb ${ETL_PRIVATE_DIR})
target_link_libraries(etl_mariadb PRIVATE PkgConfig::LIBMARIADB)
foreach(plugin load sql export copy check)
  etl_data_module(etl_plugin_${plugin} plugins/${plugin} ${ETL_PRIVATE_DIR}/plugins)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/etlauto DESTINATION include)

etl_library(data_cli etl_command ${CMAKE_DL_LIBS})
add_dependencies(etl_data_cli etlstep)

# etl_sdk_plugin(NAME FOLDER SOURCE) builds FOLDER/NAME.so as a user would: against the SDK's headers alone.
function(etl_sdk_plugin name folder source)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_STANDARD 17
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

etl_sdk_plugin(rate_calls examples ${PROJECT_SOURCE_DIR}/config/examples/telecom/plugin/rate_calls.cpp)
