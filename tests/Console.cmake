set(browser_driver ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/browser_driver.cjs)
add_custom_command(
  OUTPUT ${browser_driver}
  COMMAND ${console_packages}
  COMMAND ${esbuild} testing/driver.ts --platform=node --packages=external --outfile=${browser_driver}
  DEPENDS ${console_source}/testing/driver.ts
  WORKING_DIRECTORY ${console_source}
  VERBATIM)
add_custom_target(browser_driver DEPENDS ${browser_driver})

add_library(etl_browser_rig STATIC browser/rig/browser.cpp)
target_link_libraries(etl_browser_rig PUBLIC etl_test_rig)
if(ETL_PCH)
  target_precompile_headers(etl_browser_rig REUSE_FROM etl_test_support)
endif()

etl_tests(browser_tests browser/cases etl_browser_rig etl_api)
etl_test_program(console_bench bench/console etl_browser_rig etl_store)
foreach(target browser_tests console_bench)
  add_dependencies(${target} daemons etlstep console browser_driver)
endforeach()
