#!/usr/bin/env bash
# Usage: run.sh BUILD_FOLDER [PART_OF_A_TEST_NAME...]
# Runs the add-on's tests in headless Godot, then the demo, from its folder and exported.
set -euo pipefail
build=$(realpath "$1")
shift
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
godot=$root/tools/godot.sh
template=$("$godot" --template)
log=$scratch/log

fail() {
    cat "$log"
    echo "FAILED: $1" >&2
    exit 1
}

# Usage: play WHAT COMMAND...
play() {
    timeout 300 "${@:2}" --headless --fixed-fps 60 --quit-after 1200 -- --autoplay >"$log" 2>&1 || fail "$1 did not run"
    if grep -qE 'ERROR|WARNING' "$log" || ! grep -q 'I see you' "$log"; then fail "$1 did not play cleanly"; fi
    echo "$1: a guard saw the thief"
}

test_nodes() {
    local project=$scratch/tests recording
    "$root/bindings/godot/install.sh" "$build" "$root/tests/godot/project" "$project"
    timeout 900 "$godot" --headless --path "$project" --fixed-fps 60 --script run.gd -- "$@" >"$log" 2>&1 || fail "tests"
    if grep -qE 'leaked|still in use' "$log"; then fail "the tests leak"; fi
    grep passed "$log"
    [ $# -eq 0 ] || return 0
    for recording in "$project"/scratch/{2d,3d}.rec; do
        "$build/picket" why "$recording" --agent Guard --at 2.5 >"$log" 2>&1 || fail "$recording does not open"
        grep -q Thief "$log" || fail "$recording lacks the thief"
    done
}

test_demo() {
    local demo=$scratch/demo
    "$root/bindings/godot/install.sh" "$build" "$root/bindings/godot/demo" "$scratch/built"
    mv "$scratch/built" "$demo"
    play "The 3D demo" "$godot" --path "$demo"
    play "The 2D demo" "$godot" --path "$demo" res://yard/yard.tscn
    if [ -z "$template" ]; then
        echo "The export is left out, since only Debian's Godot comes with a template."
        return
    fi
    sed "s|@TEMPLATE@|$template|" "$root/tests/godot/export_presets.cfg" >"$demo/export_presets.cfg"
    mkdir "$scratch/game"
    timeout 300 "$godot" --headless --path "$demo" --export-release Linux "$scratch/game/demo" >"$log" 2>&1 || fail "export"
    rm -r "$demo"
    play "The exported demo" "$scratch/game/demo"
}

if [ $# -gt 0 ]; then
    test_nodes "$@"
else
    (log=$scratch/demo.log && test_demo) &
    trap 'wait; rm -rf "$scratch"' EXIT
    test_nodes
    wait $!
fi
