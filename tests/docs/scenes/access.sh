# shellcheck shell=bash
run_fees

etlctl() { command etlctl "$@" <<<a-password; }
