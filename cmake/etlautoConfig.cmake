# find_package(etlauto) gives plugin authors the target etlauto::sdk, and:
#   etlauto_add_plugin(NAME SOURCE...)   builds NAME.so, to be copied to <home>/plugins

get_filename_component(_etlauto_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET etlauto::sdk)
  add_library(etlauto::sdk INTERFACE IMPORTED)
  set_target_properties(etlauto::sdk PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_etlauto_prefix}/include")
endif()

function(etlauto_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE etlauto::sdk)
  set_target_properties(${name} PROPERTIES PREFIX "")
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(${name} PRIVATE cxx_std_17)
  endif()
endfunction()
