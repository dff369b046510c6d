# What `cmake --install` and the Debian package hold besides the programs and plugins.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/etlautoConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/etlautoConfig.cmake ${PROJECT_BINARY_DIR}/etlautoConfigVersion.cmake DESTINATION lib/cmake/etlauto)

install(DIRECTORY config/schema config/examples DESTINATION share/etlauto)
install(DIRECTORY docs/ DESTINATION share/doc/etlauto)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/etlauto)
install(TARGETS rate_calls DESTINATION share/etlauto/examples/telecom/plugin)

install(CODE "
  execute_process(COMMAND \"$<TARGET_FILE:etlctl>\" completion OUTPUT_FILE \"${PROJECT_BINARY_DIR}/etlctl.bash\"
                  COMMAND_ERROR_IS_FATAL ANY)
  set(source_dir \"${PROJECT_SOURCE_DIR}\")
  set(unit_dir \"${PROJECT_BINARY_DIR}/systemd\")")
install(FILES ${PROJECT_BINARY_DIR}/etlctl.bash DESTINATION share/bash-completion/completions RENAME etlctl)
install(SCRIPT cmake/Units.cmake)
install(FILES config/systemd/etlauto.target DESTINATION lib/systemd/system)
install(FILES config/debian/default DESTINATION /etc/default RENAME etlauto COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The etlauto maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs a data warehouse's nightly batch")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Checks delivered files, loads them, runs the jobs that depend on them,\nand explains what is late.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, libcurl4, libsqliteodbc, libsystemd0, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "odbc-postgresql, odbc-mariadb")
foreach(file postinst prerm postrm conffiles)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/config/debian/${file})
endforeach()
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};etlauto;ALL;/" "${PROJECT_BINARY_DIR};etlauto;debian;/")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
include(CPack)
