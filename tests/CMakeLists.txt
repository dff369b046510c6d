find_package(GTest REQUIRED)
include(GoogleTest)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/source_dir.hpp
     CONTENT "#pragma once\n#define ETL_SOURCE_DIR \"${PROJECT_SOURCE_DIR}\"\n")

# Test programs sit one level below the build folder, like bin/, and are optimised less to compile sooner.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(etl_test_support STATIC ${support_sources})
target_include_directories(etl_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(etl_test_support PUBLIC etl_base GTest::gmock)
if(ETL_PCH)
  etl_precompile(etl_test_support
    <filesystem> <random> <thread> <fmt/format.h> <nlohmann/json.hpp> <gmock/gmock.h> <gtest/gtest.h>)
endif()

# etl_test_program(NAME FOLDER DEPENDENCY...) builds a program from the sources under FOLDER.
function(etl_test_program name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE etl_test_support ${ARGN})
  if(ETL_PCH)
    target_precompile_headers(${name} REUSE_FROM etl_test_support)
  endif()
endfunction()

# The same, for a GoogleTest program whose tests CTest runs under the label NAME.
function(etl_tests name folder)
  etl_test_program(${name} ${folder} GTest::gmock_main ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name} TIMEOUT 600)
endfunction()

include(DataPlane.cmake)
include(ControlPlane.cmake)
include(Edge.cmake)
include(Proof.cmake)
include(Console.cmake)
include(Legacy.cmake)
include(Teradata.cmake)
include(Cluster.cmake)
include(Transfer.cmake)
include(Flow.cmake)
include(Lineage.cmake)
include(Bench.cmake)
include(Docs.cmake)
include(Limits.cmake)
include(Fuzz.cmake)
