#include "derive/facts.hpp"

int main(int argc, char** argv) { return etl::lineage::run_etllineage(argc, argv); }
