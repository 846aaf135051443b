#!/usr/bin/env bash
# Builds i686-elf binutils and GCC from Debian's source packages into PREFIX.
# Usage: build-toolchain.sh PREFIX
set -euo pipefail

prefix=$(realpath -m "${1:?usage: build-toolchain.sh PREFIX}")
target=i686-elf
work=$(mktemp -d)
log=$prefix/build.log
mkdir -p "$prefix"
trap 'rm -rf "$work"' EXIT
trap 'echo "The build failed: see $log" >&2' ERR
: >"$log"
export PATH=$prefix/bin:$PATH
# The caller's make variables (BUILD=, CROSS_COMPILE=) must not reach these builds.
unset MAKEFLAGS MFLAGS MAKELEVEL

# unpack NAME TARBALL...: the last tarball is the newest. Leaves us in an empty build folder.
unpack() {
    mkdir "$work/$1" "$work/$1-build"
    tar -xf "${!#}" -C "$work/$1" --strip-components=1
    cd "$work/$1-build"
}

# Debian strips the manuals from these tarballs, so makeinfo must not run.
build() {
    make -j"$(nproc)" MAKEINFO=true "$@" >>"$log" 2>&1
}

echo "[1/2] binutils (about 2 minutes on 2 cores)"
unpack binutils /usr/src/binutils/binutils-*.tar.*
../binutils/configure --target=$target --prefix="$prefix" --disable-nls --disable-werror \
    --disable-gdb --disable-gprofng >>"$log" 2>&1
build
build install

echo "[2/2] GCC (about 10 minutes on 2 cores)"
unpack gcc /usr/src/gcc-*/gcc-*.tar.*
../gcc/configure --target=$target --prefix="$prefix" --disable-nls --enable-languages=c \
    --without-headers --disable-lto CFLAGS=-O1 CXXFLAGS=-O1 >>"$log" 2>&1
build all-gcc
# The install checks a stripped manual against its stamp; make both exist, the stamp newer.
touch ../gcc/gcc/doc/tm.texi
touch gcc/s-tm-texi
build all-target-libgcc
build install-gcc
build install-target-libgcc

echo "Installed $("$prefix/bin/$target-gcc" --version | head -n 1) in $prefix"
