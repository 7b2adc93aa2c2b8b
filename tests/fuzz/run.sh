#!/bin/sh
# run.sh SECONDS [TARGET...] runs libFuzzer on each target in turn, by default all, and stops at the first finding.
# Corpora and findings stay in build-fuzz/corpus. To repeat one: build-fuzz/fuzzer --target=TARGET FILE
set -eu
cd "$(dirname "$0")/../.."

seconds=$1
shift
if [ $# -eq 0 ]; then
    # shellcheck disable=SC2046 # the names have no spaces
    set -- $(find tests/fuzz -name 'fuzz_*.c' | sed 's/.*fuzz_\(.*\)\.c/\1/' | sort)
fi
for target; do
    corpus=build-fuzz/corpus/$target
    mkdir -p "$corpus"
    build-fuzz/fuzzer --target="$target" --seeds="$corpus" -max_total_time="$seconds" -timeout=30 \
        -print_final_stats=1 -artifact_prefix="$corpus-" "$corpus"
done
