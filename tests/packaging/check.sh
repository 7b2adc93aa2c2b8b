#!/usr/bin/env bash
# Usage: check.sh BUILD_FOLDER WAY
# Runs a guard in a new project outside the checkout, with Picket taken in one of the ways below.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/tests/packaging/game" "$work"
cp "$root/examples/guard.c" "$work/game"
cd "$work"

sees_the_player() {
    "$@" >guard.txt
    grep 'I see you!' guard.txt
}

build_game() {
    cmake -S game -B out -G Ninja "$@" >/dev/null
    cmake --build out >/dev/null
    sees_the_player out/guard
}

exports_only_pk() {
    nm --extern-only --defined-only "$@" | awk '{print $NF}' >symbols.txt
    grep -qx pk_world_step symbols.txt
    if grep -v '^pk_' symbols.txt; then return 1; fi
}

package() {
    cpack --config "$build/CPackConfig.cmake" -G "$1" -B "$work/packages" >/dev/null
}

from_deb() {
    package DEB
    dpkg-deb --extract packages/*.deb installed
    dpkg-deb --field packages/*.deb Depends | grep libcairo
    build_game -DCMAKE_PREFIX_PATH="$work/installed/usr"
    out/tools
    installed/usr/bin/picket test installed/usr/share/picket/content/scenarios/night-watch.yaml stock:night-watch
}

from_tarball() {
    package TGZ
    tar -xf packages/*.tar.gz
    local libraries flags
    libraries=$(dirname "$(find "$work"/picket-* -name pkgconfig)")
    read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs picket)
    cc game/guard.c "${flags[@]}" -o guard
    LD_LIBRARY_PATH=$libraries sees_the_player ./guard
    exports_only_pk --dynamic "$libraries/libpicket.so"
}

from_git() {
    mkdir source
    cp -r "$root"/{CMakeLists.txt,cmake,include,src} source
    git -C source init -q -b main
    git -C source add .
    git -C source -c user.name=test -c user.email=test@example.invalid commit -qm "The core"
    build_game -DPICKET_URL="file://$work/source" -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
}

from_single_file() {
    mkdir picket
    cp "$build"/single/picket.{c,h} picket
    cc -std=c11 -Wall -Wextra -Werror -c picket/picket.c
    exports_only_pk picket.o
    cc -I. game/guard.c picket.o -lm -o guard
    sees_the_player ./guard
}

# MSVC has none of GNU C, and its NAN is not a constant.
from_strict_c17() {
    printf '#include <math.h>\n#undef NAN\nfloat not_a_constant(void);\n#define NAN not_a_constant()\n' >msvc.h
    cc -std=c17 -pedantic-errors -Wvla -Werror -fsyntax-only -include msvc.h "$build/single/picket.c"
    if grep -nw 'max_align_t\|aligned_alloc\|_Atomic\|ssize_t\|M_PI' "$build/single/picket.c"; then return 1; fi
}

from_each_header() {
    local header flags=(-Wall -Wextra -Wpedantic -Werror -fsyntax-only)
    for header in "$root"/{.,text,bake,sandbox,threads}/include; do flags+=(-I"$header"); done
    for header in "$root"/{.,*}/include/picket/*.h "$build/single/picket.h"; do
        echo "#include \"$header\"" | cc -std=c99 "${flags[@]}" -xc -
        echo "#include \"$header\"" | c++ -std=c++17 "${flags[@]}" -xc++ -
    done
    # A struct that grows at its end must have no padding that an older program leaves unset.
    cc -Wpadded "${flags[@]}" -xc "$build/single/picket.h"
}

"from_$2"
