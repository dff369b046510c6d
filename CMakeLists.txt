cmake_minimum_required(VERSION 3.25)
project(etlauto VERSION 0.4.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

if(ETL_FUZZ)
  include(tests/fuzz/Fuzzers.cmake)
  return()
endif()

# Shared by both planes.
etl_library(base fmt::fmt nlohmann_json::nlohmann_json)
etl_library(home etl_base)
etl_library(step etl_base)
etl_library(command etl_home)

include(cmake/DataPlane.cmake)
include(cmake/ControlPlane.cmake)
include(cmake/Console.cmake)
include(cmake/Edge.cmake)
include(cmake/Legacy.cmake)
include(cmake/Teradata.cmake)
include(cmake/Cluster.cmake)
include(cmake/Transfer.cmake)
include(cmake/Flow.cmake)
include(cmake/Kettle.cmake)
include(cmake/Lineage.cmake)
include(cmake/Install.cmake)

file(GLOB layered_sources src/*/*.?pp plugins/*/*.?pp daemons/*.?pp include/*/*.h*)
add_custom_command(OUTPUT layers.checked DEPENDS cmake/Layers.cmake ${layered_sources}
                   COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/Layers.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch layers.checked
                   COMMENT "Checking the direction of dependencies")
add_custom_target(layers ALL DEPENDS layers.checked)

if(ETL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
