#pragma once

#include "derive/relation.hpp"

namespace etl::lineage {

using Remembered = decltype(Workspace::remembered);

// The mapping that a step's facts (host/witness.cpp) amount to.
Mapping derive_mapping(const Json& facts, const Remembered& remembered);
// The same in a process of its own, with limits on time and memory. If that dies, the mapping is unknown.
Mapping derive_in_isolation(const std::string& facts, const Remembered& remembered);

int run_etllineage(int argc, char** argv);
// {"sheets": [{"title", "headings", "rows"}]} as the bytes of an .xlsx file.
std::string make_workbook(const Json& document);

}  // namespace etl::lineage
