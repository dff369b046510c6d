# The fuzz targets on their seeds, and what they have found.
etl_tests(fuzz_tests fuzz etlflow etl_teradata_script etl_agent -Wl,--wrap=socket)
