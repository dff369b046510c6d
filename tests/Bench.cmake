# What scripts/bench.sh needs beside the product.
etl_sdk_plugin(copy_rows test-plugins ${CMAKE_CURRENT_SOURCE_DIR}/plugins/copy_rows.cpp)
