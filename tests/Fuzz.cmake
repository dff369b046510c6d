# The fuzz targets on their seeds, and what they have found.
etl_tests(fuzz_tests fuzz etlflow etl_teradata_script etl_agent etl_derive -Wl,--wrap=socket)
target_sources(fuzz_tests PRIVATE kettle/ktr_text.cpp)
