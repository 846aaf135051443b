#!/usr/bin/env bash
# Keeps the build's files apart from the user's in $BUILD, which may be any folder at all.
# The rule: make replaces or removes only a file that it wrote, or a folder that it created.
#   build-folder.sh claim NAME...          fails if a NAME in $BUILD is the user's. A NAME that
#                                          ends in / is a folder for make alone, and is created.
#   build-folder.sh write NAME COMMAND...  claims NAME, and runs the COMMAND that writes it.
#                                          A folder is removed first, and COMMAND creates it anew.
#   build-folder.sh clean                  removes make's files and folders
# The proof is made after the deed: a folder holds a mark, and a file's checksum is in $checksums.
set -euo pipefail
unset CDPATH

build=${BUILD:?}
[[ $build == /* ]] || build=./$build # so that no tool takes it for an option
checksums=$build/stamps/checksums
mark=.made-by-make

# The mark names its folder, so a copy that the user keeps under another name is the user's.
mark_text() {
    echo "make created $1/, and make clean removes it with all that it holds."
}

is_our_folder() {
    [ ! -L "$build/$1" ] && [ -f "$build/$1/$mark" ] && [ "$(<"$build/$1/$mark")" = "$(mark_text "$1")" ]
}

is_our_file() {
    [ ! -L "$build/$1" ] && [ -f "$build/$1" ] && [ -f "$checksums/$1" ] &&
        [ "$(cksum <"$build/$1")" = "$(<"$checksums/$1")" ]
}

exists() {
    [ -e "$build/$1" ] || [ -L "$build/$1" ]
}

# refuse NAME REASON
refuse() {
    echo "$BUILD/$1 is in the way: $2. Move it, or choose another folder with BUILD=." >&2
    exit 1
}

claim_folder() {
    if ! exists "$1"; then
        # Under make -j, several recipes may get here at once. So the folder appears in one step,
        # with its mark inside, and the first recipe wins.
        local new
        mkdir -p "$build"
        new=$(mktemp -d "$build/.new.XXXXXX")
        mkdir "$new/$1"
        mark_text "$1" >"$new/$1/$mark"
        mv "$new/$1" "$build/" 2>/dev/null || true
        rm -r "$new"
    fi
    is_our_folder "$1" || refuse "$1" "make has no record of creating this folder.
If another version of timer18 built here, take your own files out of $BUILD and delete the rest.
If the folder is yours, it has a name that make needs"
}

claim() {
    case $1 in
    *\**) echo "claim takes a file's name or FOLDER/, and no pattern: $1" >&2 && exit 1 ;;
    */) claim_folder "${1%/}" ;;
    *) ! exists "$1" || is_our_file "$1" || refuse "$1" "make did not write what it holds" ;;
    esac
}

note_as_ours() {
    if [[ $1 == */ && -d $build/$1 ]]; then
        mark_text "${1%/}" >"$build/$1$mark"
    elif [ -f "$build/$1" ]; then
        mkdir -p "$(dirname "$checksums/$1")"
        cksum <"$build/$1" >"$checksums/$1"
    fi
}

clean() {
    local path name
    if is_our_folder stamps && [ -d "$checksums" ]; then
        (cd "$checksums" && find . -type f) | while IFS= read -r name; do
            is_our_file "$name" || continue
            rm "$build/$name"
            [[ $name != ./*/* ]] || rmdir "$build/${name%/*}" 2>/dev/null || true
        done
    fi
    for path in "$build"/*; do
        ! is_our_folder "${path##*/}" || rm -rf "$path"
    done
}

case $1 in
claim)
    for name in stamps/ "${@:2}"; do
        claim "$name"
    done
    ;;
write)
    name=$2
    claim stamps/
    claim "$name"
    [[ $name != */ ]] || rm -rf "${build:?}/$name"
    # A command that fails or is interrupted may have written the file too.
    trap 'note_as_ours "$name"' EXIT
    "${@:3}"
    ;;
clean)
    [ -d "$build" ] || exit 0
    clean
    rmdir "$build" 2>/dev/null ||
        echo "Kept $BUILD: make has no record of writing what is left in it."
    ;;
esac
