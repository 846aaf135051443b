#!/usr/bin/env bash
# Keeps the build's files apart from the user's in $BUILD, which may be any folder at all.
#   build-folder.sh claim PATTERN...  notes that make is about to write such files, and fails if
#                                     one is there already that make did not write
#   build-folder.sh clean             removes what was claimed, and the folders that this empties
# A pattern is a path inside $BUILD. After its first slash it may hold *, which matches / too.
set -euo pipefail
unset CDPATH

claims=stamps/claims

# matches PATTERN [ACTION OF find...]
matches() {
    local top=${1%%/*}
    if [ -e "$top" ] || [ -L "$top" ]; then
        find -H "$top" -path "$1" ! -type d "${@:2}"
    fi
}

refuse() {
    echo "$BUILD/$1 is in the way, and make did not write it." \
        "Move it, or choose another folder with BUILD=." >&2
    exit 1
}

# Version 1.0 kept no list. In a folder that it built, these are its files.
adopt_older_build() {
    [ -e $claims ] || [ ! -e stamps/compiler ] || printf '%s\n' 'stamps/*' 'obj/*.o' 'obj/*.d' \
        timer18.elf timer18.iso libtimer18.a sprite.bmp screenshot.png report.txt \
        'lib/public.txt*' lib/timer18.o 'app/*.o' app/libgcc.ld >>$claims
}

is_claimed() {
    grep -qsxF -- "$1" $claims
}

claim() {
    is_claimed "$1" && return
    local found
    found=$(matches "$1" | sed -n 1p)
    # Under make -j, another recipe may have claimed and written it just now. The project's own
    # build/ is always ours to write in.
    [ -z "$found" ] || [ "$BUILD" = build ] || [ "$found" = $claims ] || is_claimed "$1" ||
        refuse "$found"
    mkdir -p stamps
    printf '%s\n' "$1" >>$claims
}

clean() {
    local pattern patterns folder
    patterns=$(sort -u $claims)
    while read -r pattern; do
        matches "$pattern" -exec rm -f {} +
        folder=${pattern%%/*}
        [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
    done <<<"$patterns"
}

case $1 in
claim)
    mkdir -p -- "$BUILD"
    cd -- "$BUILD"
    adopt_older_build
    for pattern in 'stamps/*' "${@:2}"; do
        claim "$pattern"
    done
    ;;
clean)
    [ -e "$BUILD/$claims" ] || [ -e "$BUILD/stamps/compiler" ] || exit 0
    (cd -- "$BUILD" && adopt_older_build && clean)
    rmdir -- "$BUILD" 2>/dev/null || echo "Kept $BUILD, with the files that make did not write."
    ;;
esac
