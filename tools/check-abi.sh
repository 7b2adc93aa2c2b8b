#!/usr/bin/env bash
# Usage: check-abi.sh [--update] [BUILD]
# Fails if a program built against the released headers would break. Functions, constants and structs may be added,
# members appended to a struct that can grow, and limits raised. --update records the present interface as released.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "$0")/.." && pwd)
update=false
if [ "${1:-}" = --update ]; then
    update=true
    shift
fi
build=$(realpath "${1:-$root/build}")
cd "$root"
baseline=tests/compatibility
headers=(include/picket/*.h ./*/include/picket/*.h)
includes=(-Iinclude -Itext/include)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A unit that lays out every public struct.
{
    printf "#include \"$root/%s\"\n" "${headers[@]}"
    sed -nE 's/^typedef struct (\w+) \{.*/extern char size_of_\1[sizeof(\1)];/p' "${headers[@]}"
} >"$work/all.c"

for target in x86_64-linux-gnu wasm32; do
    clang --target=$target -ffreestanding -fsyntax-only -Wpadded -Werror "${includes[@]}" "$work/all.c"
done

# The library's debug information has no macros and no unused enumerators, and nothing of the static libraries.
list_constants() {
    {
        cat "$work/all.c"
        echo '#include <stdio.h>'
        echo 'int main(void) {'
        {
            gcc -E -dM "${includes[@]}" "$work/all.c" | sed -nE 's/^#define (PK_\w+) [0-9].*/\1/p'
            gcc -E -P "${includes[@]}" "$work/all.c" | grep -oE '\bPK_\w+'
        } | sort -u | sed -E 's/.*/printf("constant & %.10g\\n", (double)&);/'
        echo '}'
    } >"$work/constants.c"
    gcc "${includes[@]}" "$work/constants.c" -o "$work/constants"
    "$work/constants"
}

list_functions() {
    gcc -fsyntax-only -aux-info "$work/functions" "${includes[@]}" "$work/all.c"
    sed -nE 's/^.*:NC \*\/ extern (.*\bpk_.*);$/function \1/p' "$work/functions"
}

list_typedefs() {
    clang -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump "${includes[@]}" "$work/all.c" |
        sed -nE "s/^.-TypedefDecl .* (pk_\w+) '([^']*)'.*/typedef \1 \2/p"
}

# Each member with its offset, and the size of each struct that may not grow.
list_layouts() {
    local fixed
    fixed=$(cat "${headers[@]}" | awk '/grows\. \*\/$/ { getline; print $3 }')
    clang --target=x86_64-linux-gnu -ffreestanding -fsyntax-only -Xclang -fdump-record-layouts "${includes[@]}" \
        "$work/all.c" | awk -v fixed=" pk_vec3 pk_agent_id pk_signal_id pk_squad_id ${fixed//$'\n'/ } " '
        / \| struct / { record = $4 }
        record !~ /^pk_/ { next }
        / \|   [^ ]/ && $NF !~ /^reserved/ { offset = $1; $1 = $2 = ""; print "member " record " " offset substr($0, 2) }
        /\[sizeof=/ && index(fixed, " " record " ") { gsub(/[^0-9]/, "", $2); print "size " record " " $2 }'
}

{
    list_constants
    list_functions
    list_typedefs
    list_layouts
} | sort -u >"$work/headers.txt"

cmake --build "$build" --target picket_shared >/dev/null
# abidw knows headers by their file names, and so takes src/level/level.h for the public one.
printf '%s\n' '[suppress_type]' 'type_kind = struct' 'name = pk_level' 'drop = yes' >"$work/opaque"
abidw --headers-dir include/picket --drop-private-types --suppressions "$work/opaque" \
    --exported-interfaces-only --drop-undefined-syms \
    --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs --short-locs \
    --no-parameter-names --type-id-style hash "$build/libpicket.so" >"$work/libpicket.abi"
if ! grep -q "<class-decl name='pk_world_def' size" "$work/libpicket.abi"; then
    echo "$build/libpicket.so has no debug information: build it as RelWithDebInfo" >&2
    exit 2
fi

if $update; then
    cp "$work/headers.txt" "$work/libpicket.abi" $baseline
    exit
fi

status=0
# This also hides other changes to a struct that grew; the list of members catches those.
cat >"$work/growth" <<'END'
[suppress_type]
type_kind = struct
name_regexp = ^pk_
has_data_member_inserted_at = end
END
abidiff --no-added-syms --leaf-changes-only --no-default-suppression --suppressions "$work/growth" \
    $baseline/libpicket.abi "$work/libpicket.abi" >"$work/report" || {
    cat "$work/report"
    status=1
}
# A limit may rise, unless callers size a buffer by it. Format versions rise too, and old files stay readable.
awk '
    NR == FNR { present[$0] = 1; if ($1 == "constant") value[$2] = $3; next }
    $0 in present { next }
    $2 ~ /^PK_MAX_|_VERSION$|^PK_DRAW_(STATIC|DYNAMIC)$/ && $2 != "PK_MAX_PATH" && value[$2] > $3 { next }
    { print "removed or changed: " $0; failed = 1 }
    END { exit failed }' "$work/headers.txt" $baseline/headers.txt || status=1
[ $status = 0 ] || echo "The released interface is broken; see CONTRIBUTING.md" >&2
exit $status
