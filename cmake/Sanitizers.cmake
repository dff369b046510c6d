# A build under ETL_SANITIZE. Instrumented code is slow to compile, so it is not optimised, and each folder of a target
# is one unit.

set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
add_compile_options(-fsanitize=${ETL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${ETL_SANITIZE})
# For code that limits or measures memory, of which a sanitizer maps terabytes.
add_compile_options(-DETL_SANITIZED)
# Clang finds these inside GCC 12's std::stable_sort.
add_compile_options(-Wno-deprecated-declarations)
if(ETL_SANITIZE MATCHES undefined)
  # Checks indexes, empty optionals and the like, which stay inside their allocation.
  add_compile_options(-D_GLIBCXX_ASSERTIONS)
endif()

function(etl_join_folders directory)
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    # Highway has marks.cpp include itself.
    list(FILTER sources EXCLUDE REGEX "^(.*/formats/marks\\.cpp|.*\\.c|.*-NOTFOUND)$")
    list(LENGTH sources count)
    if(count GREATER 1)
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
      foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} DIRECTORY ${directory} PROPERTIES UNITY_GROUP ${group})
      endforeach()
    endif()
  endforeach()
  get_property(children DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    etl_join_folders(${child})
  endforeach()
endfunction()
cmake_language(DEFER CALL etl_join_folders ${PROJECT_SOURCE_DIR})
