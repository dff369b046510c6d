#pragma once

namespace etl::data {

// etlprecheck reads a delivery's files as its load steps would, and changes nothing. Its request is JSON on standard
// input: {home, parameters, files: [InputFile], loads: [{connection, options}]}. Its answer, on descriptor 3, is
// {outcome, text, lines}, where the outcome is "passed", "failed", or "unknown" if the fault is not the delivery's.
int etlprecheck_main();

}  // namespace etl::data
