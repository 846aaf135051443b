#!/usr/bin/env bash
# Finds which packages of packages.txt are missing.
#   packages.sh check GROUP...    names them and fails
#   packages.sh install GROUP...  installs them through apt, or prints the command for dnf, pacman
#                                 or Homebrew
set -euo pipefail

here=$(dirname "$0")
action=$1
shift
groups=" $* "
compiler=${CROSS_COMPILE-i686-linux-gnu-}gcc

has() {
    command -v "$1" >/dev/null
}

is_present() {
    case $1 in
    *'|'*) is_present "${1%%|*}" || is_present "${1#*|}" ;;
    COMPILER) has "$compiler" ;;
    NEWLIB) [ -n "${NEWLIB_SOURCE-}" ] || is_present '/usr/src/newlib/newlib-*.tar.*' ;;
    # Only a desktop needs QEMU's window. Linux systems package it apart, but only on Debian do we
    # know where it must be; elsewhere it is asked for along with QEMU.
    QEMU_WINDOW)
        [ -z "${DISPLAY-}${WAYLAND_DISPLAY-}" ] || is_present '/usr/lib/*/qemu/ui-gtk.so' ||
            { ! has apt-get && has qemu-system-i386; }
        ;;
    py:*) sh "$here/../make/python.sh" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))' \
        "${1#py:}" 2>/dev/null ;;
    /*) compgen -G "$1" >/dev/null ;;
    *) has "$1" ;;
    esac
}

# Prints the one command that installs the missing packages on a system with no apt.
advise() {
    local column command names='' unknown='' package name
    if has dnf; then
        column=2 command='sudo dnf install'
    elif has pacman; then
        column=3 command='sudo pacman -S --needed'
    elif has brew; then
        column=4 command='brew install'
    fi
    for package in "${missing[@]}"; do
        name=$(awk -v package="$package" -v column="${column-}" \
            'column && $1 == package { print $column }' "$here/packages-elsewhere.txt")
        if [ "${name:--}" = - ]; then
            unknown+=" $package"
        elif [[ "$names " != *" $name "* ]]; then
            names+=" $name"
        fi
    done
    [ -z "$names" ] || printf 'Some packages are missing. To install them, run:\n  %s\n' "$command$names"
    [ -z "$unknown" ] || echo "Find this system's equivalents of these Debian packages:$unknown"
}

if [ "$action" = install ]; then
    for goal in "$@"; do
        groups+="${goal//-/ } " # tiny-run needs what `tiny` and `run` do
        case $goal in
        lint | toolchain | help | clean) ;;
        *) if [ -e "$here/../../lib/libtimer18.a" ]; then groups+="app "; else groups+="build "; fi ;;
        esac
    done
    app=${TIMER18_APP-}
    [[ -z ${TIMER18_SPRITE-} && ! -d ${app%.c} ]] || groups+="sprite "
    [[ $app != *.[aA][sS][mM] && ! -d ${app%.c} ]] || groups+="asm "
    [ -z "${TIMER18_LIBC-}" ] || groups+="newlib "
fi

missing=() optional=" "
while read -r package probe needed_by; do
    [[ $package == \#* ]] && continue
    for group in $needed_by; do
        [[ $groups == *" ${group%\?} "* ]] || continue
        if [[ $group == *\? ]]; then
            if [ "$action" = check ] || ! has apt-get; then continue; fi
            optional+="$package "
        fi
        is_present "$probe" </dev/null || missing+=("$package")
        break
    done
done <"$here/packages.txt"

if [ ${#missing[@]} -eq 0 ]; then
    [ "$action" = check ] || echo "Nothing to install for: $*"
    exit 0
fi
if [ "$action" = check ] && [ "${missing[0]}" = gcc-i686-linux-gnu ]; then
    echo "There is no compiler $compiler." >&2
fi
if ! has apt-get; then
    advise >&2
    exit 1
elif [ "$action" = check ]; then
    echo "Missing Debian packages: ${missing[*]}" >&2
    echo "Put 'setup' before your goal to install them, as in: make setup run" >&2
    exit 1
fi
as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" -eq 0 ] || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
wanted=''
for package in "${missing[@]}"; do
    # An optional package must exist under its own name. Ubuntu's stand-ins for browsers are snaps.
    if [[ $optional != *" $package "* ]] || [ -n "$(apt-cache show "$package" 2>/dev/null)" ]; then
        wanted+=" $package"
    fi
done
echo "Installing:${wanted:- nothing}"
# shellcheck disable=SC2086 # a word for each package
"${as_root[@]}" apt-get install -y -qq --no-install-recommends $wanted
