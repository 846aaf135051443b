#!/usr/bin/env bash
# Builds newlib from Debian's source package, or from the archive that NEWLIB_SOURCE names, and
# leaves include/, libc.a and libm.a in FOLDER.
# Usage: CROSS_COMPILE=prefix build-newlib.sh FOLDER COMPILER-FLAG...
set -euo pipefail

mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
log=$folder/build.log
archives=(/usr/src/newlib/newlib-*.tar.*)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "newlib did not build: see $log" >&2' ERR

# configure cannot take a compiler whose path is relative or holds a blank.
tools=${CROSS_COMPILE##*/}
PATH=$(cd "$(dirname "$(command -v "${CROSS_COMPILE}gcc")")" && pwd):$PATH
# The caller's make variables must not reach this build.
unset MAKEFLAGS MFLAGS MAKELEVEL

mkdir "$work/source" "$work/build"
tar -xf "${NEWLIB_SOURCE:-${archives[0]}}" -C "$work/source" --strip-components=1
cd "$work/build"

# newlib's mathematics counts on a double being rounded as it is assigned, which the x87 does only
# when asked. Its older sources are not valid C23, the default from GCC 15 on.
headers="-nostdinc -isystem $work/build/targ-include -isystem $work/source/newlib/libc/include"
headers+=" -iwithprefix include -iwithprefix include-fixed" # the compiler's own
{
    ../source/newlib/configure --host=i686-elf --prefix="$work/installed" --disable-multilib \
        --disable-dependency-tracking --disable-newlib-multithread --enable-newlib-io-c99-formats \
        --enable-newlib-io-long-long --enable-newlib-io-long-double \
        CC="${tools}gcc $* $headers" AR="${tools}ar" AS="${tools}as" \
        RANLIB="${tools}ranlib" READELF="${tools}readelf" \
        CFLAGS="-std=gnu11 -O1 -pipe -fexcess-precision=standard" &&
        make -j"$(getconf _NPROCESSORS_ONLN)" MAKEINFO=true &&
        make install MAKEINFO=true
} >"$log" 2>&1 || false # `false` springs the trap

cd "$work/installed/i686-elf"
cp -R include lib/libm.a lib/libc.a "$folder"
