pkg_check_modules(cmark REQUIRED libcmark)
etl_tests(docs_tests docs etl_test_rig ${cmark_LIBRARIES})
add_dependencies(docs_tests daemons etlteradata etl_plugin_flow etl_plugin_get etl_plugin_mail etl_plugin_wait pan kitchen
                 rate_calls)

# Each page is a test, and CTest lists a program's tests anew only after it has been linked.
file(GLOB manual_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
set_target_properties(docs_tests PROPERTIES LINK_DEPENDS "${manual_pages}")
