#!/usr/bin/env bash
# Usage: package.sh BUILD_FOLDER
# Writes BUILD_FOLDER/godot/demo, and the add-on's zip beside it, both with the libraries for Linux and Windows.
set -euo pipefail
build=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
root=$here/../..
demo=$build/godot/demo
addon=$demo/addons/picket

"$here/install.sh" "$build" "$here/demo" "$demo"
"$root/tools/windows-object.sh" "$build"
x86_64-w64-mingw32-gcc -O2 -std=c17 -shared -static -s -o "$addon/bin/picket_godot.dll" -I"$root"/{include,text/include} \
    -isystem "$build/bindings/godot" "$here"/src/*.c "$build/windows/picket.o"
cp "$build/windows/libyaml-license.txt" "$addon"

# The Asset Library's installer drops one folder from the top of a zip.
name=picket-godot-$(sed -n 's/^version="\(.*\)"/\1/p' "$addon/plugin.cfg")
cd "$build/godot"
rm -rf "$name" "$name.zip"
mkdir "$name"
cp -r "$demo/addons" "$name"
zip -qr "$name.zip" "$name"
rm -r "$name"
echo "Wrote $build/godot/$name.zip and $demo"
