#!/usr/bin/env bash
# Usage: package.sh BUILD_FOLDER
# Makes the NuGet package and the Unity package folder in BUILD_FOLDER/csharp/packages, from what the target
# picket_csharp and build-windows.sh have built.
set -euo pipefail
built=$(realpath "$1")/csharp
here=$(realpath "$(dirname "$0")")
root=$here/../..
out=$built/packages
version=$(sed -n 's/^#define PK_VERSION "\(.*\)"/\1/p' "$root/include/picket/base.h")
rm -rf "$out"

copy_natives() {
    install -Ds "$built/libpicket_native.so" "$1/libpicket_native.so"
    install -D "$built/windows/picket_native.dll" "$2/picket_native.dll"
}

copy_texts() {
    sed -E 's/\[([^]]*)\]\([^):]*\)/\1/g' "$root/docs/csharp.md" >"$1/README.md"
    cp "$root/LICENSE" "$1/LICENSE.md"
    { printf 'The native libraries contain libyaml, under this licence:\n\n' && cat "$built/windows/libyaml-license.txt"; } >"$1/$2"
}

# Unity cannot write .meta files into an installed package, and ignores what has none. A GUID comes from the path, so it
# is the same in every release.
write_meta() {
    local path=$1
    printf 'fileFormatVersion: 2\nguid: %s\n' "$(printf 'picket/%s' "$path" | md5sum | cut -c1-32)"
    case $path in
    *.so) plugin_importer Linux Linux64 ;;
    *.dll) plugin_importer Windows Win64 ;;
    *.cs) printf 'MonoImporter:\n  externalObjects: {}\n  serializedVersion: 2\n  defaultReferences: []\n  executionOrder: 0\n' ;;
    *.asmdef) printf 'AssemblyDefinitionImporter:\n  externalObjects: {}\n' ;;
    package.json) printf 'PackageManifestImporter:\n  externalObjects: {}\n' ;;
    *.md) printf 'TextScriptImporter:\n  externalObjects: {}\n' ;;
    *) printf 'folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n' ;;
    esac
}

plugin_importer() {
    printf 'PluginImporter:\n  externalObjects: {}\n  serializedVersion: 2\n  isPreloaded: 0\n  platformData:\n'
    plugin_platform 'Any:' 0 '{}'
    plugin_platform 'Editor: Editor' 1 "{CPU: x86_64, DefaultValueInitialized: true, OS: $1}"
    for player in Linux64 OSXUniversal Win Win64; do
        if [ "$player" = "$2" ]; then
            plugin_platform "Standalone: $player" 1 '{CPU: x86_64}'
        else
            plugin_platform "Standalone: $player" 0 '{CPU: None}'
        fi
    done
}

plugin_platform() {
    printf '  - first:\n      %s\n    second:\n      enabled: %s\n      settings:' "$1" "$2"
    printf '%s\n' "$3" | sed -E '/^\{\}$/{s/^/ /;b}; s/^\{|, /\n        /g; s/\}$//'
}

unity=$out/org.picket.picket
mkdir -p "$unity"
cp -r "$here/Picket" "$unity/Runtime"
cp -r "$built/Generated" "$here/Unity/Picket.asmdef" "$here/Unity/Components" "$unity/Runtime/"
cp -r "$here/Unity/Editor" "$unity/"
sed "s/@VERSION@/$version/" "$here/Unity/package.json" >"$unity/package.json"
copy_natives "$unity/Runtime/Plugins/Linux" "$unity/Runtime/Plugins/Windows"
copy_texts "$unity" "Third Party Notices.md"
mapfile -t paths < <(find "$unity" -mindepth 1 -printf '%P\n')
for path in "${paths[@]}"; do write_meta "$path" >"$unity/$path.meta"; done
echo "$unity"

nuget=$out/nuget
mkdir -p "$nuget/lib/netstandard2.1"
"$here/compile-standard.sh" -out:"$nuget/lib/netstandard2.1/Picket.dll" -doc:"$nuget/lib/netstandard2.1/Picket.xml" \
    -recurse:"$here/Picket/*.cs" "$built"/Generated/*.cs
sed "s/@VERSION@/$version/" "$here/Picket.nuspec" >"$nuget/Picket.nuspec"
copy_natives "$nuget/runtimes/linux-x64/native" "$nuget/runtimes/win-x64/native"
copy_texts "$nuget" THIRD-PARTY-NOTICES.md
{
    echo '<?xml version="1.0" encoding="utf-8"?><Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
    printf '<Default Extension="%s" ContentType="application/octet" />\n' dll so xml md nuspec
    echo '</Types>'
} >"$nuget/[Content_Types].xml"
(cd "$nuget" && zip -qrDX "../Picket.$version.nupkg" .)
rm -r "$nuget"
echo "$out/Picket.$version.nupkg"
