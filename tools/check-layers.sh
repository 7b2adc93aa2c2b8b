#!/bin/sh
# Usage: check-layers.sh [ROOT]
# Checks which folder includes which, and how many files each has, as docs/architecture.md describes.
set -eu
cd "${1:-$(dirname "$0")/..}"

# shellcheck disable=SC2016 # the dollars are awk's
find . -path './build*' -prune -o -name node_modules -prune -o \
    \( -name '*.c' -o -name '*.h' -o -name '*.cpp' -o -name '*.inc' \) -print | sort | xargs awk '
BEGIN {
    count = split("base scene geometry navmesh path sound level query data tree sense,decide move squad tasks " \
                  "tactics nodes world inspect", layers, " ")
    for (rank = 1; rank <= count; rank++) {
        peers = split(layers[rank], folders, ",")
        for (i = 1; i <= peers; i++) rank_of[folders[i]] = rank
    }
    count = split("float inttypes limits math stdarg stdbool stddef stdint stdio stdlib string " \
                  "immintrin emmintrin intrin cpuid arm_neon", names, " ")
    for (i = 1; i <= count; i++) core_may_use[names[i] ".h"] = 1
}
function refuse(why) {
    printf "%s:%d: %s\n", substr(FILENAME, 3), FNR, why
    failed = 1
}
FNR == 1 {
    split(FILENAME, path, "/")
    in_core = path[2] == "src"
    if (in_core && !(path[3] in rank_of)) refuse("src/" path[3] " has no place in the order of folders")
    if (in_core && ++files[path[3]] == 31) refuse("src/" path[3] " has more than 30 files")
    asks_through_query = in_core && rank_of[path[3]] > rank_of["query"] && rank_of[path[3]] < rank_of["world"]
}
match($0, /^# *include *["<][^">]*/) {
    header = substr($0, 1, RLENGTH)
    is_system = header ~ /</
    sub(/^[^"<]*["<]/, "", header)
    folder = header
    sub(/^(\.\.\/)*(src\/)?/, "", folder)
    private = sub(/\/.*/, "", folder) && folder in rank_of
    if ((in_core || path[2] == "include") && is_system && !(header in core_may_use))
        refuse("the core may not include <" header ">")
    else if (in_core && private && folder != path[3] && rank_of[folder] >= rank_of[path[3]])
        refuse(path[3] " may not include " folder)
    else if (asks_through_query && private && rank_of[folder] > rank_of["scene"] && rank_of[folder] < rank_of["query"])
        refuse(path[3] " must ask through query/, and not include " folder)
    else if (!in_core && private && path[2] != "tests")
        refuse("only the core and the tests may include " header)
}
END { exit failed }'
