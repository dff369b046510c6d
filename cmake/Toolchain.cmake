# Compiler, linker and cache settings, and the layout of the build folder.

option(ETL_TESTS "Build the tests and benchmarks" OFF)
option(ETL_PCH "Use a precompiled header" ON)
option(ETL_WERROR "Treat compiler warnings as errors" OFF)
set(ETL_SANITIZE "" CACHE STRING "Sanitizers, as given to -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-fPIC -Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
                    -ffunction-sections -fdata-sections -fstack-protector-strong)
# GCC 12 reports these falsely inside std::string and std::optional.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-array-bounds;-Wno-stringop-overflow;-Wno-stringop-overread;-Wno-maybe-uninitialized>")
add_link_options(-Wl,--gc-sections -Wl,--as-needed)
if(ETL_WERROR)
  add_compile_options(-Werror)
endif()
if(ETL_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_PCH_EXTSUM=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()
# Otherwise Clang refuses a cached precompiled header once a system header has been installed again.
if(ETL_PCH)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# The build folder has the shape of an installation, so programs find their parts the same way in both.
set(ETL_PRIVATE_DIR lib/etlauto)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ETL_PRIVATE_DIR})
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/..;$ORIGIN/../${ETL_PRIVATE_DIR}")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
