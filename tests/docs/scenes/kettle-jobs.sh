# shellcheck shell=bash
mkdir jobs
cp "$SOURCE_TREE"/tests/docs/samples/{night.kjb,sync.ktr} jobs
cp jobs/* .

afterwards() { diff jobs/sorted_20240601.txt <(printf 'a\nb\n'); }
