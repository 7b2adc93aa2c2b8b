#!/usr/bin/env bash
# Usage: command.sh PICKET
# Checks `picket path`, and that query files give the same answers however they were typed.
set -euo pipefail
picket=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
printf 'picket: 1\nlevel:\n  agent_radius: 0\n  grid: |\n    .....#.\n    .....#.\n' >level.yaml

# Each takes the query file, with backslash escapes, and a part of what must be printed.
check() {
    local status=0
    printf '%b' "$2" >queries
    "$picket" path level.yaml --queries queries --json >printed 2>&1 || status=$?
    [[ $status == "$1" && $(<printed) == *"$3"* ]] && return
    echo "for '$2', expected status $1 and '$3', but got status $status and: $(<printed)"
    exit 1
}
gives() { check 0 "$@"; }
refuses() { check 2 "$@"; }

found='{"status": "found", "length": 3, "points": [[0.5, 0, 1], [3.5, 0, 1]]}'
gives '0.5 1 3.5 1' "$found"
gives '0.5 0 1 3.5 0 1\n' "$found"
gives '\xef\xbb\xbf# a comment\r\n\r\n  .5\t1   3.5e0 +1 # another\r\n' "$found"
gives '[0.5, 1], [3.5, 1]\n' "$found"
gives '"0.5","1","3.5","1",,\n' "$found"
gives '0,5;1;3,5;1\n' "$found"
gives '0.5\xc2\xa01 3.5 1\n' "$found"
gives 'Trips for level 2\nx z x z\n0.5 1 3.5 1\n' "$found"
gives 'name,Goal X,Goal Z,Start X,Start Z\nfirst trip,3.5,1,0.5,1\n' "$found"
gives 'start_x\tstart_z\tgoal_x\tgoal_z\tshortest\n0.5\t1\t3.5\t1\t3\n' "$found"
gives '1 1 6.5 1\n' '{"status": "partial", "length": 4, '
gives '5.5 1 1 1\n' '{"status": "none", "length": 0, "points": []}'
gives '' 'has no queries'
[[ $(echo 0.5 1 3.5 1 | "$picket" path level.yaml --queries -) == 'line 1: found, 3.000 m: [0.5, 0, 1] [3.5, 0, 1]' ]]

refuses '1 1 2 2\n1 1 2\n' 'queries:2:1: 3 values'
refuses '1 1 2 two\n' "queries:1:7: 'two' is not a plain number"
refuses 'nan 1 2 2\n' "queries:1:1: 'nan' is not a plain number"
refuses '#DIV/0!,1,2,2\n' "'#DIV/0!' is not a plain number"
refuses '1,,1,,2,2\n' 'queries:1:3: a value is missing'
refuses '1,250;1;2;2\n' "'1,250' is not a plain number"
refuses '1e30 1 2 2\n' 'too far from the origin'
refuses 'picket: 1\n' 'the file has none'
