# Checks the direction of dependencies: a folder of src may include only the shared folders and those before it in its
# own list. Run as a script, by the target "layers".

set(shared base home step command mapping)
set(control model schedule spool store attempt runner ipc daemon lineage api master intake clean cli ops net alerts agent
            ice_code teradata_cli lineage_cli legacy data_cli)
set(data rows formats warehouse postgres host loading data_commands dry_load legacy_copy transfer courier teradata_script
         bteq teradata masks expression flow operators flow_arrow flow_files flow_script flow_tables flow_lineage
         flow_commands kettle_base kettle kettle_files kettle_script kettle_tables kettle_jobs kettle_steps kettle_commands)
# etllineage reads the store, and splits SQL as the data plane does.
set(both ${control} ${data} derive)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
file(GLOB sources RELATIVE ${root}/src ${root}/src/*/*.?pp)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  set(allowed)
  foreach(plane both data control shared)
    set(order ${shared} ${${plane}})
    list(FIND ${plane} ${folder} known)
    list(FIND order ${folder} place)
    if(known GREATER -1)
      list(SUBLIST order 0 ${place} allowed)
      list(APPEND allowed ${folder} etlauto)
    endif()
  endforeach()
  if(NOT allowed)
    message(FATAL_ERROR "src/${folder} has no place in cmake/Layers.cmake")
  endif()
  file(STRINGS ${root}/src/${source} lines REGEX "^#include \"[a-z_]+/")
  # It only declares what dlopen will find.
  list(FILTER lines EXCLUDE REGEX "(postgres|legacy_copy)/entry.hpp")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "\"([a-z_]+)/" found "${line}")
    list(FIND allowed ${CMAKE_MATCH_1} place)
    if(place EQUAL -1)
      message(SEND_ERROR "src/${source} may not use src/${CMAKE_MATCH_1}; cmake/Layers.cmake has the order")
    endif()
  endforeach()
endforeach()
