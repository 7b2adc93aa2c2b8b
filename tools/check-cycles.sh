#!/usr/bin/env bash
# Usage: check-cycles.sh BUILD
# Refuses files that depend on each other in a circle: headers by their includes, sources by the symbols that they use.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
cd "$1"

includes() {
    (cd "$root/src" && grep -o '^#include "[^"]*"' -- */*.h) | sed 's/:#include "/ /; s/"$//'
}

# Objects whose source has been deleted may still lie in the build folder, so they are taken from its list of commands.
symbols() {
    grep -oP ' -o \K(src|text|bake|sandbox|apps)/\S+\.o' compile_commands.json | xargs nm --print-file-name --extern-only |
        awk '{
            file = $1
            sub(/\.o:.*/, "", file)
            sub(/CMakeFiles\/[^\/]*\//, "", file)
            if ($(NF - 1) == "U") uses[file " " $NF] = 1
            else if ($(NF - 1) ~ /[TDRB]/) home[$NF] = file
        }
        END {
            for (use in uses) {
                split(use, pair, " ")
                if (pair[2] in home) print pair[1], home[pair[2]]
            }
        }'
}

{ includes && symbols; } | sort -u | tsort >/dev/null
