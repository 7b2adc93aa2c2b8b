#!/bin/sh
# How the time and memory of `picket` grow with its input: each kind at one size, and at ten times that.
# Usage: bench/growth.sh PICKET
set -eu
picket=$(realpath "${1:?usage: bench/growth.sh PICKET}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Each of these writes job.yaml, and the files that it names, with about $1 of its kind.

agents() {
    awk -v n="$1" 'BEGIN {
        side = int(sqrt(n))
        print "picket: 1\ninclude: [stock:guard]\nduration: 0.1\nagents:"
        for (i = 0; i < n; i++)
            printf "  - {name: g%d, type: guard, team: t%d, at: [%d, %d]}\n", i, i % 2, i % side * 7, int(i / side) * 7
    }' >job.yaml
}

trees() {
    awk -v n="$1" 'BEGIN {
        print "picket: 1\nduration: 0.1\nboards: {mind: {keys: {fear: 0}}}\ntrees:"
        for (i = 0; i < n; i++)
            printf "  t%d: {selector: [{when: mind.fear > %d, do: {wait: 2}}, {do: [{wait: 1}, {log: n%d}]}]}\n", i, i, i
    }' >job.yaml
}

cues() {
    awk -v n="$1" 'BEGIN {
        printf "picket: 1\nduration: %d\nagents: [{name: a, at: [0, 0]}]\ntimeline:\n", n / 100
        for (i = 0; i < n; i++) printf "  - {t: %.2f, agent: a, place: [%d, 0]}\n", i / 100, i % 50
    }' >job.yaml
}

# Rooms of 16 by 16, with a doorway in each wall.
cells() {
    awk -v n="$1" 'BEGIN {
        side = int(sqrt(n))
        printf "type octile\nheight %d\nwidth %d\nmap\n", side, side
        for (z = 0; z < side; z++) {
            for (x = 0; x < side; x++)
                printf "%s", (x % 16 == 0 && int(z % 16 / 2) != 4) || (z % 16 == 0 && int(x % 16 / 2) != 4) ? "@" : "."
            print ""
        }
    }' >rooms.map
    echo '{picket: 1, duration: 0.1, level: {file: rooms.map}}' >job.yaml
}

# Gentle hills in squares of a metre, so the area to bake grows with the count.
triangles() {
    awk -v n="$1" 'BEGIN {
        side = int(sqrt(n / 2))
        for (z = 0; z <= side; z++)
            for (x = 0; x <= side; x++) printf "v %d %.3f %d\n", x, sin(x / 7) + cos(z / 9), z
        for (z = 0; z < side; z++)
            for (x = 0; x < side; x++) {
                a = z * (side + 1) + x + 1
                b = a + side + 1
                printf "f %d %d %d\nf %d %d %d\n", a, b, a + 1, a + 1, b, b + 1
            }
    }' >hills.obj
    echo '{picket: 1, duration: 0.1, level: {file: hills.obj}}' >job.yaml
}

# Prints the processor seconds and the peak KiB of the median of five runs.
measure() {
    "$1" "$2"
    rm -f runs
    for _ in 1 2 3 4 5; do
        env time --append --output runs --format '%U %S %M' "$picket" run job.yaml --quiet >/dev/null
    done
    awk '{print $1 + $2, $3}' runs | sort -n | sed -n 3p
}

compare() {
    measure "$1" "$2" >small
    measure "$1" $(($2 * 10)) >large
    paste small large | awk -v kind="$1" -v n="$2" '{
        printf "%-9s %8d: %5.2f s, %4d MiB; ten times that: %5.2f s, %4d MiB\n", kind, n, $1, $2 / 1024, $3, $4 / 1024
    }'
}

compare agents 10000
compare trees 5000
compare cues 20000
compare cells 1000000
compare triangles 20000
