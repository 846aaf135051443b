# shellcheck shell=bash
# What make-iso.sh and make-floppy.sh share. Both take the same arguments:
#   [--options TEXT] [--sprite BMP] [--program PATH] [--grub COMMANDS] KERNEL IMAGE
#   [--options TEXT] --check      only checks the options and the tools
# PATH is a user's program: the menu takes its name, and leaves out the demo's screens.
# COMMANDS go at the end of the menu's script: "set timeout=0", or a fault to inject.
export LC_ALL=C # lengths are in bytes, as the kernel counts them

here=$(dirname "$0")
KERNEL_LINE_LIMIT=1023 # COMMAND_LINE_LIMIT in boot/boot_info.h
LONGEST_MENU_OPTION=" screen=calibration"
OPTIONS_LIMIT=$((KERNEL_LINE_LIMIT - ${#LONGEST_MENU_OPTION}))
CPUS_OFF_OPTIONS=" screen=selftest cpus=off"
VOLUME=TIMER18
# Where Debian, Fedora and openSUSE, and Arch keep the text of GRUB's licence.
GPL_PLACES=(/usr/share/common-licenses/GPL-3 /usr/share/licenses/grub2*/COPYING
    /usr/share/licenses/spdx/GPL-3.0-or-later.txt)

fail() {
    echo "$*" >&2
    exit 1
}

# grub TOOL ARGUMENT...: Fedora and openSUSE call the tools grub2-*.
grub() {
    local tool log
    tool=$(type -P "grub-$1" || type -P "grub2-$1") || fail "There is no grub-$1 or grub2-$1."
    log=$("$tool" "${@:2}" 2>&1) || fail "$tool failed: $log"
}

# grub_folder TARGET: prints where GRUB's files for that kind of firmware are installed.
grub_folder() {
    local folder
    for folder in /usr/lib/grub/"$1" /usr/*/grub*/"$1"; do
        [ ! -f "$folder/multiboot2.mod" ] || break
    done
    echo "$folder"
}

# Between single quotes GRUB gives no character a meaning but the next single quote. To the kernel,
# quotes, backslashes and control characters are all blanks, so they can go as blanks.
set_variable() {
    local text=${2//[[:cntrl:]\"\'\\]/ }
    printf "set %s='%s'\n" "$1" "$text"
}

write_menu() {
    local name=timer18 edit=''
    if [ -n "$program" ]; then
        [ ! -d "$program" ] || program=$(CDPATH='' cd -- "$program" && pwd) # "." has a name too
        name=${program##*/}
        edit='/^# BEGIN the demo/,/^# END the demo/d'
    elif [ ${#options} -eq $OPTIONS_LIMIT ]; then
        edit="s/\$first_screen \(\$options usb=off\)/\1/" # all three would be a byte too long
    fi
    if [ -z "$program" ] && [ ${#options} -gt $((KERNEL_LINE_LIMIT - ${#CPUS_OFF_OPTIONS})) ]; then
        edit+="${edit:+;}s/$CPUS_OFF_OPTIONS/ cpus=off/" # that entry then starts with the demo
    fi
    set_variable options "$options"
    set_variable program "${name%.c}"
    sed -e "$edit" "$here/../boot/grub.cfg"
    printf '%s\n' "$commands"
}

# read_arguments GROUP ARGUMENT...: sets options, sprite, program, commands, kernel and image.
# GROUP names the packages of packages.txt that the image needs.
read_arguments() {
    local group=$1 check_only=false files=()
    shift
    options='' sprite='' program='' commands=''
    while [ $# -gt 0 ]; do
        case $1 in
        --options) options=${2?--options needs a value} && shift ;;
        --sprite) sprite=${2?--sprite needs a file} && shift ;;
        --program) program=${2?--program needs a path} && shift ;;
        --grub) commands=${2?--grub needs commands} && shift ;;
        --check) check_only=true ;;
        *) files+=("$1") ;;
        esac
        shift
    done

    [ ${#options} -le $OPTIONS_LIMIT ] ||
        fail "OPTIONS is ${#options} bytes long, and at most $OPTIONS_LIMIT fit:" \
            "the kernel's limit is $KERNEL_LINE_LIMIT characters, with the menu's own screen=."
    bash "$here/setup/packages.sh" check "$group" # grub-mkrescue leaves a missing target out without a word
    $check_only && exit 0
    [ ${#files[@]} -eq 2 ] || fail "usage: $0 [--options TEXT] [--sprite BMP] [--program PATH]" \
        "[--grub COMMANDS] KERNEL IMAGE"
    kernel=${files[0]} image=${files[1]}
    [[ $image == /* ]] || image=./$image # so that no tool takes it for an option
}

# Only an earlier image is ever replaced: not a device, a folder, or a file named by mistake.
# refuse_other_files OFFSET: an earlier image has its volume's name at that offset.
refuse_other_files() {
    [ -e "$image" ] || return 0
    if [ -f "$image" ]; then
        local name
        name=$(dd if="$image" bs=1 skip="$1" count=${#VOLUME} 2>/dev/null | tr -d '\000')
        [ -s "$image" ] && [ "$name" != $VOLUME ] || return 0
    fi
    fail "$image is not an image of timer18, so it stays. Remove it, or name another file."
}

# Makes the folder $scratch, and puts the kernel, the sprite and the menu into $tree/boot.
gather_files() {
    # Beside the image, so that the finished image takes its place in one step.
    scratch=$(mktemp -d "$image.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    tree=$scratch/tree
    mkdir -p "$tree/boot/grub"
    # GRUB would load the symbols and debugging sections too, for which a PC of 4 MiB has no room.
    "${CROSS_COMPILE-i686-linux-gnu-}strip" --strip-all -o "$tree/boot/timer18.elf" -- "$kernel"
    [ -z "$sprite" ] || cp -- "$sprite" "$tree/boot/sprite.bmp"
    write_menu >"$tree/boot/grub/grub.cfg"
    grub script-check "$tree/boot/grub/grub.cfg"
}

# add_grub_licence LINE...: puts GRUB's licence, its version and the way to its source into
# $tree/boot/grub, with DOS's line ends. The lines say what we changed in GRUB.
add_grub_licence() {
    local licence version system
    for licence in "${GPL_PLACES[@]}"; do
        [ ! -f "$licence" ] || break
    done
    [ -f "$licence" ] ||
        fail "The image must hold GRUB's licence, and none of these exists: ${GPL_PLACES[*]}"
    version=$(sed -n 's/^grub_package_version="\(.*\)"/\1/p' "$(grub_folder i386-pc)/modinfo.sh")
    system=$(sed -n 's/^PRETTY_NAME=//p' /etc/os-release | tr -d '"')
    sed $'s/$/\r/' "$licence" >"$tree/boot/grub/copying.txt"
    printf '%s\r\n' \
        "The boot loader on this disk is GNU GRUB $version," \
        "from the packages of $system." \
        "Copyright (C) Free Software Foundation, Inc. It comes with no warranty, under" \
        "the GNU General Public License, version 3 or later: see copying.txt." \
        "" \
        "Its source is that system's source package of GRUB. On Debian and Ubuntu:" \
        "    apt-get source grub2=$version" \
        "Debian's snapshot archive keeps the versions that apt no longer offers." \
        "GRUB's own releases are at https://www.gnu.org/software/grub/" \
        "" "$@" >"$tree/boot/grub/readme.txt"
}
