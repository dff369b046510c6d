# shellcheck shell=bash
export AUTO_HOME=$HOME/demo-home
"$SOURCE_TREE/config/examples/telecom/run.sh" build/bin/etlctl build/examples/rate_calls.so "$AUTO_HOME"
