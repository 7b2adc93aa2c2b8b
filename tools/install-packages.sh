#!/bin/sh
# Usage: install-packages.sh GROUP...
# Installs the packages of those groups in packages.txt that this machine lacks.
set -eu

wanted=$(for group in "$@"; do sed -n "s/^$group: //p" "$(dirname "$0")/packages.txt"; done)

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed for you. If the build fails, install your system's"
    echo "equivalents of these packages:"
    echo "$wanted" | sed 's/=[^ ]*//g; s/^/  /'
    exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
set --
for entry in $wanted; do
    package=${entry%%=*}
    if [ "$package" != "$entry" ] && command -v "${entry#*=}" >/dev/null; then continue; fi
    echo "$installed" | grep -qxF "$package" || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "Packages are missing, and there is no sudo. As root, run: apt-get install $*" >&2
        exit 1
    fi
    as_root=sudo
fi
echo "Installing${as_root:+ with sudo}: $*"
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
