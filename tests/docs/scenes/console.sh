# shellcheck shell=bash
apply_jobs BIL '{"name": "FEES", "steps": [{"command": ["true"]}]}'
mkdir jobs
mv BIL.json jobs

afterwards() { grep -q FEES edited/BIL/jobs.json; }
