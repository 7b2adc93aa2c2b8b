#!/usr/bin/env bash
# Usage: snippets.sh BUILD_FOLDER PAGE...
# Checks the fenced blocks and the links of Markdown pages:
#   yaml    is a whole file that `picket check` accepts; with `expect`, one that `picket test` passes
#   c, cs,  gdscript and cmake, is an excerpt of something that the tests build; a line `// ...` or `# ...` skips ahead
#   sh      has its `build/picket` lines run, in order, but for those that wait for a person or end in `# not run`
set -euo pipefail
build=$(realpath "$1")
shift
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failures=0

fail() {
    echo "$1" >&2
    failures=$((failures + 1))
}

is_excerpt() {
    local block=$1 program
    shift
    for program in "$@"; do
        awk '{ gsub(/^[ \t]+|[ \t]+$/, "") }
             $0 == "" { next }
             FNR == NR { if ($0 == "// ..." || $0 == "# ...") parts++; else part[parts + 0] = part[parts + 0] "\n" $0; next }
             { text = text "\n" $0 }
             END {
                 for (i = 0; i <= parts; i++) {
                     if (part[i] == "") continue
                     if (!(at = index(text "\n", part[i] "\n"))) exit 1
                     text = substr(text, at + length(part[i]))
                 }
             }' "$block" "$program" && return 0
    done
    return 1
}

run_commands() {
    local command
    while IFS= read -r command; do
        case $command in
        "build/picket play"* | "build/picket studio"* | *"# not run") ;;
        "build/picket "*) (cd "$scratch/root" && bash -c "$command" >/dev/null </dev/null) || return 1 ;;
        esac
    done < <(sed -e ':join' -e '/\\$/{N;s/\\\n//;bjoin' -e '}' "$1")
}

# Commands run in a stand-in for the checkout, so that what they write is thrown away.
mkdir -p "$scratch/root/build"
ln -s "$build/picket" "$scratch/root/build/picket"
ln -s "$root/content" "$root/examples" "$root/docs" "$scratch/root/"
mapfile -t programs < <(find "$root/examples" "$root/bindings" "$root/tests" \( -name '*.c' -o -name '*.cpp' -o -name '*.cs' -o -name '*.gd' -o -name CMakeLists.txt \) 2>/dev/null)

blocks=0
for page in "$@"; do
    folder=$(mktemp -d -p "$scratch")
    awk -v folder="$folder" '
        /^```/ { if (file) { close(file); file = "" } else file = sprintf("%s/%05d.%s", folder, FNR, substr($0, 4)); next }
        file { print > file }' "$page"
    for block in "$folder"/*; do
        name=${block##*/}
        case $name in
        *.yaml) "$build/picket" "$(grep -q '^expect:' "$block" && echo test || echo check)" "$block" >/dev/null ;;
        *.c | *.cpp | *.cs | *.csharp | *.gdscript | *.cmake) is_excerpt "$block" "${programs[@]}" ;;
        *.sh) run_commands "$block" ;;
        *) continue ;;
        esac || fail "$page:$((10#${name%%.*})): this ${name#*.} block fails its check"
        blocks=$((blocks + 1))
    done
    while IFS= read -r target; do
        [ -e "$(dirname "$page")/$target" ] || fail "$page: the link to $target is broken"
    done < <(awk '/^```/ { fenced = !fenced } !fenced' "$page" | grep -oE '\]\([^):#]+[)#]' | sed 's/^](//; s/.$//')
done
echo "$blocks blocks in $# pages, $failures failed"
[ "$blocks" -gt 0 ] && [ "$failures" -eq 0 ]
