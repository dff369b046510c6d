# shellcheck shell=bash
echo '[{"rows": [[3], [0], [4]], "fields": ["minutes integer"]}]' >input.json

afterwards() { grep -rq 'minutes: 7' "$AUTO_HOME/LOG/DOC"; }
