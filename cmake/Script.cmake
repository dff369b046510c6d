# Duktape, compiled from the source that Debian's duktape-dev installs for this purpose: the packaged library can
# neither be interrupted nor unwind through C++. The options are in src/flow_script/duktape.hpp.

find_path(DUKTAPE_SOURCE_DIR duktape.c PATHS /usr/share/duktape REQUIRED)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/duktape.cpp
     CONTENT "#define DUK_COMPILING_DUKTAPE\n#include \"flow_script/duktape.hpp\"\n#include <duktape.c>\n")
add_library(etl_duktape STATIC ${PROJECT_BINARY_DIR}/generated/duktape.cpp)
target_include_directories(etl_duktape SYSTEM PUBLIC ${DUKTAPE_SOURCE_DIR})
target_include_directories(etl_duktape PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(etl_duktape PRIVATE -w -g0)
set_target_properties(etl_duktape PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
