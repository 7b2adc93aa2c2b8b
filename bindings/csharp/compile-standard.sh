#!/usr/bin/env bash
# Usage: compile-standard.sh COMPILER_ARGUMENT...
# Compiles a library with the .NET SDK's compiler against the .NET Standard reference assembly that comes inside the SDK,
# so that any other API is an error, and nothing has to be fetched. C# 9 is Unity's level.
set -euo pipefail
if ! command -v dotnet >/dev/null; then
    echo "This needs the .NET SDK, and there is no 'dotnet' on the PATH. See docs/csharp.md." >&2
    exit 1
fi
sdk=$(dotnet --list-sdks | sed -n '$s/\(.*\) \[\(.*\)\]/\2\/\1/p')
exec dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -r:"$sdk/ref/netstandard.dll" -target:library \
    -langversion:9 -unsafe -optimize -deterministic -warn:9999 -warnaserror -nowarn:1591 "$@"
