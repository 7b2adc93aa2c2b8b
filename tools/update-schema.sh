#!/bin/sh
# Writes the JSON Schema and the tables of the file reference again, after a key, an input or an action has changed.
set -eu
cd "$(dirname "$0")/.."

picket=${PICKET:-build/picket}
schema=$("$picket" schema)
tables=$("$picket" schema --markdown)
opening=$(sed '/^<!-- The rest of this page/q' docs/file-reference.md)
printf '%s\n' "$schema" >schema/picket.schema.json
printf '%s\n\n%s\n' "$opening" "$tables" >docs/file-reference.md
