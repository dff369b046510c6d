#!/usr/bin/env bash
# Runs a command of a sanitized build, and fails if any process under it made a report. Nobody reads the standard error
# of a daemon or a step, and a test may well expect one to die, so each process reports into a file.
# Usage: scripts/sanitized.sh build-asan/test-bin/system_tests --gtest_filter='Intake.*'
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Some tests run programs as another user.
chmod 711 "$work"
mkdir -m 1777 "$work/reports"
install -m 644 "$(dirname "$0")"/../tests/suppressions/*.txt "$work"

symbolizer=$(command -v llvm-symbolizer-19 llvm-symbolizer addr2line | sed -n 1p)
common="log_path=$work/reports/report:log_exe_name=1:print_suppressions=0:external_symbolizer_path=$symbolizer"
export ASAN_OPTIONS="$common:handle_abort=1:${ASAN_OPTIONS:-}"
export UBSAN_OPTIONS="$common:print_stacktrace=1:${UBSAN_OPTIONS:-}"
export LSAN_OPTIONS="$common:suppressions=$work/leaks.txt:${LSAN_OPTIONS:-}"
export TSAN_OPTIONS="$common:suppressions=$work/threads.txt:atexit_sleep_ms=0:second_deadlock_stack=1:${TSAN_OPTIONS:-}"

status=0
"$@" || status=$?
mapfile -t reports < <(grep -rlE '(ERROR|WARNING|FATAL|SUMMARY): \w*Sanitizer|Sanitizer: CHECK|runtime error: ' "$work/reports")
((${#reports[@]} > 0)) || exit "$status"
tail -v -n +1 "${reports[@]}" >&2
echo "FAILED: ${#reports[@]} processes made a sanitizer's report" >&2
exit 1
