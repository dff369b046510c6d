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
  add_executable(fuzz_${name} tests/fuzz/targets/${name}.cpp tests/fuzz/entry.cpp)
  etl_common(fuzz_${name})
  set_target_properties(fuzz_${name} PROPERTIES UNITY_BUILD ON)
  target_include_directories(fuzz_${name} PRIVATE tests)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

fuzz_part(base SOURCES base/* NEEDS fmt::fmt ${CMAKE_DL_LIBS})
fuzz_part(rows SOURCES rows/* NEEDS part_base)
fuzz_part(encoding SOURCES formats/encoding NEEDS part_base simdjson)
fuzz_part(formats SOURCES formats/compression formats/file_source formats/inference formats/json_text formats/line*
                          formats/record_* formats/splitter NEEDS part_rows part_encoding part_marks z zstd)
fuzz_part(marks SOURCES formats/marks NEEDS part_base)
fuzz_part(sql SOURCES warehouse/declared_type warehouse/dialect warehouse/sql_script warehouse/sql_tokens
          NEEDS part_rows part_encoding)
fuzz_part(expression SOURCES expression/* NEEDS part_sql pcre2-8 utf8proc md)
fuzz_part(teradata_script SOURCES teradata_script/* NEEDS part_sql)
fuzz_part(masks SOURCES masks/* NEEDS part_rows cctz)
fuzz_part(control_file SOURCES spool/control_file NEEDS part_base)
fuzz_part(tables SOURCES flow_files/*workbook flow_files/compound_file flow_files/dbase_table flow_files/document
          flow_files/escapes flow_files/xml_stream flow_files/zip_archive warehouse/cancellation
          NEEDS part_formats part_expression expat zip)

# The agent needs most of the control plane, which is built plainly to compile sooner.
set(below part_base SQLite::SQLite3 cctz crypt md)
foreach(folder home step command mapping model schedule spool store ipc lineage api)
  fuzz_part(${folder} SOURCES ${folder}/* NEEDS ${below})
  set(below part_${folder})
  set_target_properties(part_${folder} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  target_compile_options(part_${folder} PRIVATE -O0)
  if(NOT folder MATCHES "command|api")
    target_compile_options(part_${folder} PRIVATE -fno-sanitize=all)
  endif()
endforeach()
fuzz_part(agent SOURCES agent/desk agent/doorkeeper agent/protocol agent/request_rate agent/verbs daemon/event_loop
          NEEDS part_api)

fuzzer(control_file part_control_file part_encoding)
fuzzer(binary_table part_tables)
target_sources(fuzz_binary_table PRIVATE tests/support/temp_folder.cpp)
fuzzer(masks part_masks)
fuzzer(text_file part_formats)
fuzzer(teradata_script part_teradata_script)
# Functions make themselves known as the program starts.
fuzzer(expression $<LINK_LIBRARY:WHOLE_ARCHIVE,part_expression>)
fuzzer(agent_protocol part_agent -Wl,--wrap=socket)
