#!/usr/bin/env bash
# Builds the workbench's compilers, TCC and NASM, as WebAssembly programs from source packages.
# Usage: build.sh sources|tcc|nasm FOLDER
#
# The first step downloads the system's own into FOLDER/sources. It uses packages that are
# there already, so a system with no apt can be given them. Each of the other two steps writes
# NAME.wasm and its licence, NAME.txt. TCC also leaves its include/ and libtcc1.c.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2/sources"
out=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

wasm_cc="clang --target=wasm32-wasi"
wasm_ldflags="-Wl,-z,stack-size=1048576,--stack-first,--strip-all"

# Runs a command, and shows its output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || { tail -n 40 "$work/log" >&2 && return 1; }
}

# apt downloads sources only from `deb-src` lines, which few systems have. So apt is given a list of
# its own, made from the system's mirrors of Debian or Ubuntu. The system's lists stay as they are.
download_sources() {
    local apt=$work/apt origin keyring
    mkdir -p "$apt/parts" "$apt/lists/partial" "$apt/cache" "$apt/sources"
    for origin in Debian Ubuntu; do
        keyring=/usr/share/keyrings/${origin,,}-archive-keyring.gpg
        apt-get indextargets "Origin: $origin" 'Identifier: Packages' \
            --format "deb-src [signed-by=$keyring] \$(REPO_URI) \$(RELEASE) \$(COMPONENT)"
    done | sort -u >"$apt/sources.list" || true
    if [ ! -s "$apt/sources.list" ]; then
        echo "apt knows no mirror of Debian or Ubuntu. There, run sudo apt-get update. Elsewhere," \
            "put Debian's source packages of tcc and nasm into $out/sources." >&2
        exit 1
    fi
    local options=(-o "Dir::Etc::sourcelist=$apt/sources.list" -o "Dir::Etc::sourceparts=$apt/parts"
        -o "Dir::State::lists=$apt/lists" -o "Dir::Cache=$apt/cache")
    echo "download the sources of tcc and nasm"
    quietly apt-get "${options[@]}" update --error-on=any
    (cd "$apt/sources" && quietly apt-get "${options[@]}" source --download-only tcc nasm)
    mv "$apt/sources"/* "$out/sources"
}

unpack() {
    quietly dpkg-source --extract "$out/sources/$1"_*.dsc "$work/$1"
    cp "$work/$1/debian/copyright" "$out/$1.txt"
    cd "$work/$1"
}

# shellcheck disable=SC2086 # $wasm_cc is several words
build_tcc() {
    echo "compile tcc.wasm"
    unpack tcc
    quietly patch -p1 -i "$here/tcc.patch"
    echo "#define TCC_VERSION \"$(cat VERSION)\"" >config.h
    touch setjmp.h semaphore.h dlfcn.h # WASI has none of these: see wasi.h.
    quietly $wasm_cc -Os -w -I. -I"$here" -include wasi.h -DTCC_TARGET_I386 -DONE_SOURCE=1 \
        -DCONFIG_TCC_STATIC -DCONFIG_TCC_SEMLOCK=0 -DCONFIG_TCCDIR='"/tcc"' tcc.c \
        $wasm_ldflags -o "$out/tcc.wasm"
    rm -rf "$out/include"
    cp -R include lib/libtcc1.c "$out"
}

build_nasm() {
    echo "compile nasm.wasm"
    unpack nasm
    quietly ./configure --host=wasm32-wasi CC="$wasm_cc" CFLAGS="-O1 -w" LDFLAGS="$wasm_ldflags" \
        AR=llvm-ar RANLIB=llvm-ranlib
    quietly env -u MAKEFLAGS make -j2 nasm
    cp nasm "$out/nasm.wasm"
}

case $1 in
sources) compgen -G "$out/sources/tcc_*.dsc" >/dev/null || download_sources ;;
tcc) build_tcc ;;
nasm) build_nasm ;;
esac
