#!/usr/bin/env bash
# Usage: install.sh BUILD_FOLDER SOURCE_PROJECT PROJECT
# Makes PROJECT afresh: a copy of SOURCE_PROJECT with the add-on in it, imported so that it runs without the editor.
set -euo pipefail
here=$(dirname "$0")
addon=$3/addons/picket
rm -rf "$3"
mkdir -p "$addon/bin" "$3/.godot"
cp -r "$2/." "$here/addons" "$3"
cp "$here/../../LICENSE" "$addon"
strip -o "$addon/bin/libpicket_godot.so" "$1/bindings/godot/libpicket_godot.so"
sed -i "s/@VERSION@/$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$1/CMakeCache.txt")/" "$addon/plugin.cfg"
# A headless editor that finds an extension for the first time crashes as it quits, so list it beforehand.
echo res://addons/picket/picket.gdextension >"$3/.godot/extension_list.cfg"
# Godot reports errors in scripts, but still exits with 0.
"$here/../../tools/godot.sh" --headless --path "$3" --import >"$3/.godot/import.log" 2>&1
if grep -A1 ERROR "$3/.godot/import.log" >&2; then exit 1; fi
