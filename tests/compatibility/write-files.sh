#!/bin/sh
# Usage: write-files.sh VERSION [PICKET]
# Writes the pack, the save and the recording of version-VERSION.yaml. Never run it for a version that is released.
set -eu
picket=$(realpath "${2:-$(dirname "$0")/../../build/picket}")
name=version-$1
# Each file names its source, so that path must not depend on the machine.
cd "$(dirname "$0")"
"$picket" pack "$name.yaml" --output "$name.pack"
"$picket" run "$name.pack" --quiet --seconds 4 --save "$name.save" --record "$name.rec"
