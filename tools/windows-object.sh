#!/usr/bin/env bash
# Usage: windows-object.sh BUILD_FOLDER
# Cross-builds BUILD_FOLDER/windows/picket.o with MinGW, unless it is up to date: the core, the text library and libyaml
# in one object, for the bindings' DLLs. LIBYAML_SOURCE may name an unpacked libyaml 0.2; without it, Debian's source
# package is fetched into the build folder.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
out=$build/windows
yaml=$(realpath -m "${LIBYAML_SOURCE:-$out/libyaml}")
mkdir -p "$out"
cd "$out"
stock=$build/text/stock_table.c
[ ! -f picket.o ] || [ -n "$(find "$root"/{include,src,text} "$stock" -newer picket.o -print -quit)" ] || exit 0

# With lists of its own, so that it needs no root and leaves the system's sources alone.
fetch_libyaml() {
    mkdir -p apt/{lists/partial,cache,parts} "$yaml"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Label: Debian' |
        sort -u | sed -n 1p >apt/sources.list
    local options=(-qq -o "Dir::Etc::SourceList=$out/apt/sources.list" -o "Dir::Etc::SourceParts=$out/apt/parts"
        -o "Dir::State::Lists=$out/apt/lists" -o "Dir::Cache=$out/apt/cache")
    apt-get "${options[@]}" update
    (cd apt && apt-get "${options[@]}" source --download-only libyaml)
    tar -xf apt/libyaml_*.orig.tar.gz -C "$yaml" --strip-components=1
    rm -r apt
}
[ -n "${LIBYAML_SOURCE:-}" ] || [ -f "$yaml/src/parser.c" ] || fetch_libyaml
cp "$yaml/License" libyaml-license.txt

cc=(x86_64-w64-mingw32-gcc -O2 -r -DYAML_DECLARE_STATIC "-I$yaml/include")
"${cc[@]}" -o yaml.o -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=0 \
    '-DYAML_VERSION_STRING="0.2"' "$yaml"/src/*.c
"${cc[@]}" -o picket.o -std=c17 -ffp-contract=off -fno-math-errno -DPK_BUILDING \
    -I"$root"/{include,src,text,text/include} "$root"/src/*/*.c "$root"/text/*.c "$stock" yaml.o
