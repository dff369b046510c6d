# The libFuzzer programs, for the preset "fuzz". They are built from just the sources that they need, a unit at a time,
# in place of the product.

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all")
string(APPEND CMAKE_CXX_FLAGS_RELEASE " -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS -Wno-deprecated-declarations")

# fuzz_part(NAME SOURCES PATTERN... NEEDS DEPENDENCY...) makes the library part_NAME from sources under src.
function(fuzz_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;NEEDS")
  list(TRANSFORM part_SOURCES REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${part_SOURCES})
  add_library(part_${name} STATIC EXCLUDE_FROM_ALL ${sources})
  etl_common(part_${name})
  set_target_properties(part_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(part_${name} PUBLIC ${part_NEEDS})
endfunction()

# fuzzer(NAME DEPENDENCY...) makes the program fuzz_NAME from targets/NAME.cpp.
function(fuzzer name)
  add_executable(fuzz_${name} tests/fuzz/targets/${name}.cpp tests/fuzz/entry.cpp tests/support/temp_folder.cpp)
  etl_common(fuzz_${name})
  set_target_properties(fuzz_${name} PROPERTIES UNITY_BUILD ON)
  target_include_directories(fuzz_${name} PRIVATE tests)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

# fuzz_layers(BELOW FOLDER...) makes a part of each folder, which needs the one before it.
function(fuzz_layers below)
  foreach(folder IN LISTS ARGN)
    fuzz_part(${folder} SOURCES ${folder}/* NEEDS ${below})
    set(below part_${folder})
  endforeach()
endfunction()

fuzz_layers("fmt::fmt;${CMAKE_DL_LIBS}" base home step command mapping)
fuzz_layers("part_mapping;simdjson;z;zstd;odbc;odbcinst;SQLite::SQLite3" rows formats warehouse host loading transfer)
fuzz_layers("part_mapping;SQLite::SQLite3;cctz;crypt;md" model schedule spool store ipc lineage api)
fuzz_layers(part_warehouse teradata_script)
fuzz_layers("part_rows;cctz" masks)
fuzz_layers("part_warehouse;pcre2-8;utf8proc;md" expression)
set(flow_folders flow operators flow_files flow_script flow_tables flow_lineage kettle_base kettle kettle_files
                 kettle_script kettle_tables kettle_jobs kettle_steps)
fuzz_layers("part_transfer;part_expression;part_masks;expat;pugixml;zip" ${flow_folders})
fuzz_part(derive SOURCES derive/* NEEDS part_warehouse part_ipc pg_query xlsxwriter)
fuzz_part(agent SOURCES agent/desk agent/doorkeeper agent/protocol agent/request_rate agent/verbs daemon/event_loop
          NEEDS part_api)
include(cmake/Script.cmake)
target_link_libraries(part_flow_script PUBLIC etl_duktape)

# What no target is about is built plainly, to compile sooner.
foreach(folder step mapping schedule store ipc lineage host loading transfer flow_script flow_lineage)
  set_target_properties(part_${folder} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  target_compile_options(part_${folder} PRIVATE -O0 -fno-sanitize=all)
endforeach()
target_compile_options(etl_duktape PRIVATE -O0 -fno-sanitize=all)

fuzzer(control_file part_spool part_formats)
fuzzer(binary_table part_flow_files)
fuzzer(zipped_workbook part_flow_files)
fuzzer(document part_flow_files)
fuzzer(kettle_text part_kettle_files)
fuzzer(masks part_masks)
fuzzer(text_file part_formats)
fuzzer(teradata_script part_teradata_script)
fuzzer(job_file part_model)
fuzzer(settings_file part_kettle_base)
fuzzer(lineage_sql part_derive)
fuzzer(agent_protocol part_agent -Wl,--wrap=socket)
# Functions, operators and steps make themselves known as the program starts.
fuzzer(expression $<LINK_LIBRARY:WHOLE_ARCHIVE,part_expression>)
list(TRANSFORM flow_folders PREPEND part_)
fuzzer(flow_file ${flow_folders})
list(JOIN flow_folders , whole)
set_property(TARGET fuzz_flow_file PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,part_expression,${whole})
target_sources(fuzz_flow_file PRIVATE tests/kettle/ktr_text.cpp)
