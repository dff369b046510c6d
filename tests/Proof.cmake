# The simulation plays thousands of stories, so unlike other test code it is optimised.
file(GLOB simulation_sources CONFIGURE_DEPENDS simulation/*.cpp)
list(FILTER simulation_sources EXCLUDE REGEX "_test\\.cpp$")
set_source_files_properties(${simulation_sources} PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
etl_tests(simulation_tests simulation etl_test_rig)

# etl_shim(NAME SOURCE) builds a library for tests to preload. It is also loaded into programs that have no sanitizer,
# such as a step's shell.
function(etl_shim name source)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

etl_shim(crash_shim crash/shim/shim.cpp)
etl_tests(crash_tests crash/suite etl_test_rig etl_store)
add_dependencies(crash_tests crash_shim daemons etlstep)

etl_shim(clock_shim soak/shim/shim.cpp)
# Every short process loads it, and should not load libstdc++ for that.
target_link_options(clock_shim PRIVATE -static-libstdc++ -static-libgcc)
etl_tests(soak_tests soak/suite etl_edge_rig etl_store)
target_sources(soak_tests PRIVATE crash/suite/audit.cpp crash/suite/processes.cpp)
add_dependencies(soak_tests clock_shim daemons etlstep etl_plugin_flow)
