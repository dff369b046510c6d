# Kettle's command lines, also under the names by which users' scripts call them.

target_link_libraries(etlflow PRIVATE etl_transfer)
foreach(program pan kitchen)
  etl_program(${program} etlflow)
  add_custom_command(TARGET ${program} POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink ${program} $<TARGET_FILE:${program}>.sh)
  install(FILES $<TARGET_FILE:${program}>.sh DESTINATION bin)
endforeach()
