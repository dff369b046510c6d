/* A plugin in plain C that uses no warehouse: it adds a line to the file "path", and then crashes if "crash" is set.
 * It is also built with a wrong ABI version, and with no entry point. */

#include <etlauto/plugin.h>
#include <signal.h>
#include <stdio.h>

#ifndef VERSION
#define VERSION ETL_ABI_VERSION
#endif
#ifndef ENTRY
#define ENTRY etl_plugin_entry
#endif

static int run(const etl_host* host) {
  if (!ETL_HOST_HAS(host, insert)) return ETL_FAILED;
  FILE* file = fopen(host->option(host, "path"), "a");
  if (file == NULL) return ETL_FAILED;
  const char* first = host->file(host, 0);
  fprintf(file, "%s %s %s\n", host->parameter(host, "TXDATE-1d:YYYYMMDD"), first != NULL ? "a file" : "no file",
          host->parameter(host, "UNKNOWN") != NULL ? "known" : "unknown");
  fclose(file);
  host->count(host, "lines", 1);
  if (host->option(host, "crash") != NULL) raise(SIGKILL);
  return ETL_OK;
}

const etl_plugin* ENTRY(void) {
  static const etl_plugin plugin = {.size = sizeof plugin, .abi_version = VERSION, .run = run};
  return &plugin;
}
