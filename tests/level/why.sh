#!/usr/bin/env bash
# Usage: why.sh PICKET BREACH_SCENARIO
# Checks that `picket why` names what stops a walker or a view.
set -euo pipefail
picket=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$picket" run "$2" --quiet --record "$scratch/run.rec" >/dev/null

# Takes an agent, a time, a part of what must be said, and any further options.
says() {
    local told
    told=$("$picket" why "$scratch/run.rec" --agent "$1" --at "$2" "${@:4}" | tr -s '\n ' ' ')
    [[ $told == *"$3"* ]] && return
    echo "expected '$3' of $1 at $2, but got: $told"
    exit 1
}
says runner 3 'Its way ends at the obstacle barricade'
says ogre 3 'Its way ends at the obstacle weak wall'
says sentry 5 'the obstacle weak wall blocks the view' --about ogre
