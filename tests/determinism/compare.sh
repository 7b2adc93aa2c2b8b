#!/usr/bin/env bash
# Usage: compare.sh BUILD_FOLDER
# Builds the single C file for each target, under flags that a user might have, runs every stock scenario from the same
# packs, and compares the hash of every step with that of our own build.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
work=$build/determinism
rm -rf "$work"
mkdir -p "$work"
cd "$work"

for scenario in "$root"/content/*/*.yaml "$root"/tests/determinism/*.yaml; do
    if grep -qE '^(agents|squads):' "$scenario"; then
        "$build/picket" pack "$scenario" --output "$(basename "$scenario" .yaml).pack" >/dev/null
    fi
done
"$build/tests/replay" ./*.pack >reference.txt
echo "reference: $(grep -c '^step' reference.txt) steps of $(grep -c 'pack$' reference.txt) scenarios"

run_in_node() {
    node --no-warnings --experimental-wasi-unstable-preview1 -e '
        const wasi = new (require("wasi").WASI)({version: "preview1", args: process.argv.slice(1), preopens: {".": "."}});
        const module = new WebAssembly.Module(require("fs").readFileSync(process.argv[1]));
        process.exitCode = wasi.start(new WebAssembly.Instance(module, {wasi_snapshot_preview1: wasi.wasiImport}));' "$@"
}

run_in_wine() {
    WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' wine "$@" 2>wine.log | tr -d '\r'
}

# check NAME RUNNER COMPILER FLAGS...
check() {
    local name=$1 runner=$2
    shift 2
    mkdir "$name"
    # The sandbox is a game, and only the core defends itself against a user's flags.
    (cd "$name" && "$@" -fno-fast-math -ffp-contract=off -Wno-unused-command-line-argument -c -I"$root/include" \
        -I"$root/sandbox/include" "$root"/sandbox/*.c "$root/tests/determinism/replay.c")
    "$@" "$build/single/picket.c" "$name"/*.o -lm -o "$name.exe"
    "$runner" "./$name.exe" ./*.pack >"$name.txt"
    if cmp reference.txt "$name.txt"; then
        echo "ok $name"
    else
        echo "not ok $name: in $(head -n "$(cmp reference.txt "$name.txt" | awk '{print $NF}')" reference.txt | grep 'pack$' | tail -n 1)"
        return 1
    fi
}

first_half() {
    check gcc-O0-scalar env gcc -O0 -DPK_NO_SIMD
    check clang-O2-native env clang -O2 -march=native
    check arm64-gcc-O2 qemu-aarch64 aarch64-linux-gnu-gcc -O2 -static
}

second_half() {
    check wasm32-clang-O1 run_in_node clang --target=wasm32-wasi -O1 -Wl,-z,stack-size=1048576
    check windows-mingw-O1 run_in_wine x86_64-w64-mingw32-gcc -O1
    check gcc-O2-fast-math env gcc -O2 -march=native -ffast-math
}

first_half &
second_half
wait $!
