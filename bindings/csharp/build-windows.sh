#!/usr/bin/env bash
# Usage: build-windows.sh BUILD_FOLDER
# Cross-builds BUILD_FOLDER/csharp/windows/picket_native.dll with MinGW, with libyaml inside it.
set -euo pipefail
out=$1/csharp/windows
"$(dirname "$0")/../../tools/windows-object.sh" "$1"
mkdir -p "$out"
cp "$1/windows/libyaml-license.txt" "$out"
x86_64-w64-mingw32-gcc -shared -static -s -o "$out/picket_native.dll" "$1/windows/picket.o"
