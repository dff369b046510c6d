# The simulation plays thousands of stories, so unlike other test code it is optimised.
file(GLOB simulation_sources CONFIGURE_DEPENDS simulation/*.cpp)
list(FILTER simulation_sources EXCLUDE REGEX "_test\\.cpp$")
set_source_files_properties(${simulation_sources} PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
etl_tests(simulation_tests simulation etl_test_rig)

add_library(crash_shim MODULE crash/shim/shim.cpp)
target_include_directories(crash_shim PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# It is also loaded into programs that have no sanitizer, such as a step's shell.
target_compile_options(crash_shim PRIVATE -fno-sanitize=all)
target_link_options(crash_shim PRIVATE -fno-sanitize=all)
set_target_properties(crash_shim PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

etl_tests(crash_tests crash/suite etl_test_rig etl_store)
add_dependencies(crash_tests crash_shim daemons etlstep)
