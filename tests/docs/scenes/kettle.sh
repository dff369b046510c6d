# shellcheck shell=bash
mkdir jobs
cp "$SOURCE_TREE/tests/docs/samples/sync.ktr" jobs
cp jobs/sync.ktr .

afterwards() { diff jobs/sorted_20240601.txt <(printf 'a\nb\n'); }
