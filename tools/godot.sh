#!/usr/bin/env bash
# Usage: godot.sh ARGS...
# Runs the `godot` on the PATH if it is 4.6 or later. Otherwise it runs Debian's, from the `sid` suite, which it first
# unpacks with its libraries into the user's cache. That changes nothing in the system, and needs no chroot.
# `godot.sh --template` prints the path of the export template that goes with Debian's, or nothing.
set -euo pipefail

if command -v godot >/dev/null && printf '4.6\n%s\n' "$(godot --version | tail -n 1)" | sort --check=quiet --version-sort; then
    [ "${1:-}" != --template ] || exit 0
    exec godot "$@"
fi

home=${XDG_CACHE_HOME:-$HOME/.cache}/picket/godot
root=$home/root
packages=(godot godot-template-release libgl1-mesa-dri libgl1 libglx-mesa0 libxcursor1 libxinerama1 libxi6 libxrandr2 libxkbcommon0 libfontconfig1)

download() {
    local mirror
    # shellcheck disable=SC2016 # apt fills these in
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
    [ -n "$mirror" ] || { echo "apt knows no Debian mirror. Run apt-get update, or put Godot 4.6 on the PATH." >&2 && exit 1; }
    mkdir -p "$home"/apt/{lists,archives}/partial
    : >"$home/apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$home/apt/sources.list"
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$home/apt/sources.list" -o Dir::Etc::SourceParts=- -o Dir::Cache="$home/apt"
        -o Dir::State="$home/apt" -o Dir::State::status="$home/apt/status" -o APT::Sandbox::User="$(id -un)"
        -o Debug::NoLocking=true)
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --no-install-recommends "${packages[@]}"
}

install() {
    echo "Installing Debian's Godot in $home" >&2
    "$(dirname "$0")/install-packages.sh" godot
    rm -rf "$root" "$home/apt"
    download
    for package in "$home"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
    rm -rf "$home/apt"
    # It needs sid's C library. Naming that in the program itself lets the editor start the game, and other programs.
    local libraries
    libraries=$root/usr/lib/$(cc -print-multiarch)
    # A library with a search path of its own would look in the system instead.
    for library in "$libraries"/*.so* "$libraries"/pulseaudio/*.so; do
        [ -L "$library" ] || [ -z "$(patchelf --print-rpath "$library" 2>/dev/null)" ] || patchelf --remove-rpath "$library"
    done
    local options=(--set-interpreter "$(find "$libraries" -maxdepth 1 -name 'ld-linux*')" --force-rpath
        --set-rpath "$libraries:$libraries/pulseaudio")
    patchelf "${options[@]}" --output "$root/template" "$(find "$root/usr" -path '*godot*release*' -type f -executable)"
    patchelf "${options[@]}" --output "$home/patched" "$root/usr/bin/godot"
    mv "$home/patched" "$root/godot"
}

mkdir -p "$home"
(flock 9 && { [[ -x $root/godot && -x $root/template ]] || install; }) 9>"$home/lock" >&2
[ "${1:-}" != --template ] || exec echo "$root/template"
exec "$root/godot" "$@"
