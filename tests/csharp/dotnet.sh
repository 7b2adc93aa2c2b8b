#!/usr/bin/env bash
# Usage: dotnet.sh BUILD_FOLDER
# Checks the packages with the .NET SDK, outside the checkout and with no package source but a local folder: a new
# project runs a guard, and the whole suite runs, both from the NuGet package. Then the Unity package is compiled.
set -euo pipefail
built=$(realpath "$1")/csharp
here=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export DOTNET_CLI_HOME=$scratch/home NUGET_PACKAGES=$scratch/cache DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 \
    DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_TieredCompilation=0
echo "<configuration><packageSources><clear /><add key=\"local\" value=\"$built/packages\" /></packageSources></configuration>" >nuget.config

# make_program NAME SOURCE...
make_program() {
    dotnet new console --no-restore --no-update-check -o "$1" >/dev/null
    rm "$1/Program.cs"
    cp "${@:2}" "$1/"
    dotnet add "$1" package Picket >"$1.log" || { cat "$1.log" && exit 1; }
    dotnet build "$1" --disable-build-servers -v:q -warnaserror -p:Nullable=disable -p:ImplicitUsings=disable -o "$1/out" >"$1.log" ||
        { cat "$1.log" && exit 1; }
}

make_program Game "$here/game/Program.cs"
dotnet Game/out/Game.dll | tee story.txt
grep -q 'High awareness' story.txt

make_program Tests "$here"/*.cs
dotnet Tests/out/Tests.dll "$built" "$here"

unity=$built/packages/org.picket.picket
compile=$here/../../bindings/csharp/compile-standard.sh
"$compile" -out:UnityEngine.dll "$here"/unity/engine/*.cs
"$compile" -out:Picket.dll -r:UnityEngine.dll -define:UNITY_5_3_OR_NEWER -recurse:"$unity/Runtime/*.cs"
"$compile" -out:Picket.Editor.dll -r:UnityEngine.dll -r:Picket.dll "$unity"/Editor/*.cs
while IFS= read -r path; do
    [ -f "$path.meta" ] || { echo "$path has no .meta file" && exit 1; }
done < <(find "$unity" -mindepth 1 ! -name '*.meta')
[ -z "$(grep -rh --include='*.meta' '^guid:' "$unity" | sort | uniq -d)" ]
echo "The Unity package compiles, and each of its files has a GUID of its own."

# There is no .NET for Windows here, so the C scenario stands in as the caller of the Windows library.
root=$here/../..
x86_64-w64-mingw32-gcc -O1 -o scenario.exe -I"$root/include" -I"$root/text/include" "$here/scenario.c" \
    "$unity/Runtime/Plugins/Windows/picket_native.dll"
cp "$unity/Runtime/Plugins/Windows/picket_native.dll" .
cp "$here/scenario.yaml" 見張り.yaml
printf 'picket: 1\ninclude: [見張り.yaml]\n' >scenario.yaml
LC_ALL=C.UTF-8 WINEPREFIX=$built/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' \
    wine scenario.exe scenario.yaml 2>wine.log | tr -d '\r' >windows.txt
"$built/csharp_scenario" scenario.yaml | cmp - windows.txt
diff <(nm -D --defined-only "$built/libpicket_native.so" | grep -o ' pk_.*' | sort) \
    <(x86_64-w64-mingw32-objdump -p picket_native.dll | grep -o ' pk_.*' | sort)
echo "The Windows library exports the same functions, and under Wine gives the same hashes."
