# shellcheck shell=bash
settings '"alerts": {"spacing": "1ms", "rules": [{"to": "chat"}], "users": {
  "ann": {"command": ["true"]}, "chat": {"command": ["sh", "-c", "cat >draft && mv draft sent.json"]}}}'
start_daemons

# A real alert has the members of the one that is shown.
afterwards() {
  apply_jobs BIL '{"name": "FEES", "steps": [{"command": ["false"]}]}'
  etlctl run BIL.FEES --date 2024-06-01
  until [[ -e $AUTO_HOME/sent.json ]]; do sleep 0.01; done
  diff <(grep -o '"[a-z_]*":' alert.json | sort) <(grep -o '"[a-z_]*":' "$AUTO_HOME/sent.json" | sort)
}
