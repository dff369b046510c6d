# shellcheck shell=bash
run_fees
export CURL_HOME=$HOME
cat >.curlrc <<END
connect-to = "localhost:6347:$(address_of console)"
noproxy = "*"
fail-with-body
no-progress-meter
END
