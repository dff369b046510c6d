# Helpers that give every target the same include paths and precompiled header.

# etl_precompile(TARGET HEADER...) gives the target a precompiled header. GCC never writes the same one twice, so ccache
# is told to go by a checksum of the headers' text; otherwise no two build folders could share their objects.
function(etl_precompile target)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/cmake_pch.hxx)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \\1\n" OUTPUT_VARIABLE lines)
  file(WRITE ${stem}.list ${lines})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -x c++ -E -P ${stem}.list OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  string(SHA256 sum "${text}")
  file(WRITE ${stem}.gch.sum ${sum})
endfunction()

# One header serves all targets, so they must not differ in compile flags.
if(ETL_PCH)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pch.cpp CONTENT "")
  add_library(etl_pch OBJECT ${PROJECT_BINARY_DIR}/pch.cpp)
  target_link_libraries(etl_pch PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
  etl_precompile(etl_pch
    <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string> <thread>
    <unordered_map> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>)
endif()

function(etl_common target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  if(ETL_PCH)
    set_target_properties(${target} PROPERTIES DEFINE_SYMBOL "")
    target_precompile_headers(${target} REUSE_FROM etl_pch)
  endif()
endfunction()

# etl_library(NAME DEPENDENCY...) makes the static library etl_NAME from src/NAME.
function(etl_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  add_library(etl_${name} STATIC ${sources})
  etl_common(etl_${name})
  target_link_libraries(etl_${name} PUBLIC ${ARGN})
endfunction()

# etl_program(NAME DEPENDENCY...) makes and installs the program NAME from daemons/NAME.cpp.
function(etl_program name)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/daemons/${name}.cpp)
  etl_common(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  install(TARGETS ${name} DESTINATION bin)
endfunction()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/version.hpp
     CONTENT "#pragma once\n#define ETL_VERSION \"${PROJECT_VERSION}\"\n")
include_directories(${PROJECT_BINARY_DIR}/generated)
