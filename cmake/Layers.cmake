# Checks the direction of dependencies. Run as a script, by the target "layers"; -Droot=FOLDER checks another tree.
#
#   src/FOLDER  may include the shared folders, and those before it in its own list
#   plugins/    the shared folders and the data plane; none includes another
#   daemons/    the shared folders and one plane
#   include/    only itself, as users build against it alone
cmake_minimum_required(VERSION 3.25)

set(shared base home step command mapping)
set(control model schedule spool store attempt runner ipc daemon lineage api master intake clean cli ops net alerts agent
            ice_code teradata_cli lineage_cli legacy data_cli)
set(data rows formats warehouse postgres mariadb host loading data_commands dry_load legacy_copy transfer courier
         teradata_script bteq teradata masks expression flow operators flow_arrow flow_files flow_script flow_tables
         flow_lineage flow_commands kettle_base kettle kettle_files kettle_script kettle_tables kettle_jobs kettle_steps
         kettle_commands)
# etllineage reads the store, and splits SQL as the data plane does.
set(both ${control} ${data} derive)

if(NOT root)
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
endif()

# Sets `plane` to the list that has the folder, and `below` to the folders up to it. Both are empty for an unknown one.
function(find_layer folder)
  set(plane "")
  set(below "")
  foreach(name both data control shared)
    if(folder IN_LIST ${name})
      set(plane ${name})
      set(order ${shared} ${${name}})
      list(FIND order ${folder} place)
      list(SUBLIST order 0 ${place} below)
      list(APPEND below ${folder})
    endif()
  endforeach()
  return(PROPAGATE plane below)
endfunction()

# Sets `used` to the first folders of what the source includes of ours.
function(read_includes source)
  file(STRINGS ${root}/${source} lines REGEX "^ *# *include *[\"<][^/\">]+/")
  # These only declare what dlopen will find.
  list(FILTER lines EXCLUDE REGEX "(postgres|mariadb|legacy_copy)/entry.hpp")
  set(used "")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "([\"<])([^/]+)/" found "${line}")
    if(CMAKE_MATCH_1 STREQUAL "\"" OR CMAKE_MATCH_2 IN_LIST shared OR CMAKE_MATCH_2 IN_LIST both)
      list(APPEND used ${CMAKE_MATCH_2})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES used)
  return(PROPAGATE used)
endfunction()

file(GLOB_RECURSE sources RELATIVE ${root} ${root}/src/*.?pp ${root}/plugins/*.?pp ${root}/daemons/*.?pp ${root}/include/*.h*)
foreach(source IN LISTS sources)
  read_includes(${source})
  set(allowed "")
  if(source MATCHES "^src/([^/]+)")
    find_layer(${CMAKE_MATCH_1})
    if(NOT plane)
      message(SEND_ERROR "${source} is in a folder that has no place in cmake/Layers.cmake")
      continue()
    endif()
    set(allowed ${below})
  elseif(source MATCHES "^plugins/")
    set(allowed ${shared} ${data})
  elseif(source MATCHES "^daemons/")
    set(plane shared)
    foreach(folder IN LISTS used)
      if(plane STREQUAL "shared")
        find_layer(${folder})
      endif()
    endforeach()
    set(allowed ${shared} ${${plane}})
  endif()
  list(REMOVE_ITEM used etlauto ${allowed})
  foreach(folder IN LISTS used)
    message(SEND_ERROR "${source} may not use ${folder}/; cmake/Layers.cmake has the order")
  endforeach()
endforeach()
