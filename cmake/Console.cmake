# The web console: static files that etlagent serves from share/etlauto/console.

set(console_source ${PROJECT_SOURCE_DIR}/console)
set(console_output ${PROJECT_BINARY_DIR}/share/etlauto/console)
set(console_packages ${PROJECT_SOURCE_DIR}/scripts/console-packages.sh)
set(esbuild ${console_source}/node_modules/.bin/esbuild --bundle --log-level=warning)

file(GLOB_RECURSE console_files CONFIGURE_DEPENDS ${console_source}/src/*)
add_custom_command(
  OUTPUT ${console_output}/main.js
  COMMAND ${console_packages}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${console_output}
  COMMAND ${esbuild} src/main.tsx src/index.html src/icon.svg --loader:.html=copy --loader:.svg=copy --minify
          --splitting --format=esm --target=es2022 --outdir=${console_output}
  DEPENDS ${console_files} ${console_source}/package-lock.json ${console_source}/tsconfig.json
  WORKING_DIRECTORY ${console_source}
  COMMENT "Bundling the console"
  VERBATIM)
add_custom_target(console ALL DEPENDS ${console_output}/main.js)
install(DIRECTORY ${console_output} DESTINATION share/etlauto)
