#!/usr/bin/env bash
# Usage: resume.sh PICKET SCENARIO [STOPS] [SEED]
# Runs a scenario straight through, and again in pieces that each save at a random moment for a new process to load.
# The pieces take turns with the file and its pack, and with one thread and three. Every line must be the same.
set -euo pipefail
picket=$1 scenario=$2 stops=${3:-12} seed=${4:-1}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$picket" pack "$scenario" -o "$scratch/pack" >/dev/null
"$picket" run "$scenario" --json --sample 0.5 >"$scratch/whole"
end=$(sed -n '$s/^{"t": \([0-9.]*\),.*/\1/p' "$scratch/whole")
moments=$(LC_ALL=C awk -v end="$end" -v stops="$stops" -v seed="$seed" \
    'BEGIN { srand(seed); for (i = 0; i < stops; i++) printf "%.3f\n", rand() * end }' | LC_ALL=C sort -n)

sources=("$scratch/pack" "$scenario") load=() piece=0
for moment in $moments; do
    "$picket" run "${sources[piece % 4 == 0]}" --json --sample 0.5 --threads $((piece % 2 * 2 + 1)) "${load[@]}" \
        --seconds "$moment" --save "$scratch/save" | sed '$d'
    load=(--load "$scratch/save")
    piece=$((piece + 1))
done >"$scratch/pieces"
"$picket" run "$scratch/pack" --json --sample 0.5 "${load[@]}" >>"$scratch/pieces"

if ! cmp -s "$scratch/whole" "$scratch/pieces"; then
    echo "$scenario runs differently when saved and loaded at: ${moments//$'\n'/ }"
    diff "$scratch/whole" "$scratch/pieces" | head -n 12
    exit 1
fi
