#!/usr/bin/env bash
# Compiles a user's program, a source file or a folder of them with its pictures, into one object.
# OBJECT is touched only if it changes. Run it in the top folder of the checkout or the SDK.
# Usage: CROSS_COMPILE=prefix compile-app.sh PROGRAM OBJECT [COMPILER FLAG...]
# TIMER18_APP_FLAGS, in the environment, holds the user's flags for the program's own C files.
set -euo pipefail
export LC_COLLATE=C # the order of the files is the order of the code

typed=$1
object=$2
shift 2
compiler=${CROSS_COMPILE?}gcc
parts=$object.parts

fail() {
    printf 'APP=%s: %s\n' "$typed" "$1" >&2
    exit 1
}

program=$typed
case $program in
-* | @*) program=./$program ;; # or the compiler would take it for options
esac
# A program that has grown from game.c into game/ keeps its old name too.
[ -e "$program" ] || [ ! -d "${program%.c}" ] || program=${program%.c}
[ -e "$program" ] || fail "there is no such file or folder (a relative path starts at $PWD)"
[ -r "$program" ] || fail "it cannot be read"

if [ -d "$program" ]; then
    folder=${program%/}
    files=("$folder"/*)
else
    folder=$(dirname "$program")
    files=("$program")
fi

c_files=() asm_files=() pictures=()
shopt -s nocasematch # DOS wrote GAME.C
for file in "${files[@]}"; do
    [ -f "$file" ] || [ ! -e "$file" ] || continue # a broken link is kept, so that it is reported
    case $file in
    *.c) c_files+=("$file") ;;
    *.asm) asm_files+=("$file") ;;
    "$program") c_files+=("$file") ;; # a file that is named alone is C, whatever its ending
    *.bmp | *.png | *.gif | *.jpg | *.jpeg | *.webp | *.pcx | *.tga) pictures+=("$file") ;;
    esac
done
shopt -u nocasematch
[ $((${#c_files[@]} + ${#asm_files[@]})) -gt 0 ] || fail "this folder holds no .c file"

# A compiler for Linux would also find glibc's headers, whose functions do not exist here.
own_headers=$("$compiler" -print-file-name=include)
flags=("$@" -nostdinc -I include -I "$folder" -isystem "$own_headers" -isystem "$own_headers-fixed"
    -Xassembler -I -Xassembler "$folder") # for .incbin
# The same object wherever it is built. An absolute path stays as it is, so that gdb finds the file.
[[ $program == /* ]] || flags+=("-ffile-prefix-map=$PWD=.")
# GCC 14 made errors of some warnings that old C is full of. This flag, as new, turns them back.
if "$compiler" -fpermissive -Werror -E -x c /dev/null >/dev/null 2>&1; then
    flags+=(-fpermissive)
fi

# xargs splits text into words as a shell does, with quotes and backslashes, but expands nothing.
words=$(tr '\r' ' ' <<<"${TIMER18_APP_FLAGS-}" | xargs printf '%s\n' 2>/dev/null) ||
    fail "a quote in APP_FLAGS is not closed: $TIMER18_APP_FLAGS"
c_flags=("${flags[@]}")
while IFS= read -r word; do
    [ -z "$word" ] || c_flags+=("$word")
done <<<"$words"

# Old editors marked their files. In DOS, a Ctrl-Z ends the text, and what follows it is waste. In
# Windows, a byte order mark may begin it. A compiler that trips on a mark reads copies without it.
# The copies lie in a tree like the real one, so that they find each other as the originals do.
ctrl_z=$'\x1a' byte_order_mark=$'\xef\xbb\xbf'
copies=$parts/copies
trap 'rm -rf "$copies"' EXIT

# Prints where the copies of a folder's files go.
copy_of() {
    printf '%s\n' "$copies$(CDPATH='' cd -- "$1" && pwd)"
}

# Each of these two takes a compiler's arguments, and prints the names of the included files.

c_includes() {
    "$compiler" "$@" -M -MG -H 2>&1 >/dev/null | LC_ALL=C sed -n 's/^\.\.* //p' || true
}

asm_includes() {
    nasm "$@" -E 2>/dev/null | LC_ALL=C sed -n 's/^%line [^ ]* //p' | LC_ALL=C sort -u || true
}

# copy_sources KIND FILES ARGUMENT...: copies the FILES, which are named one to a line. A mark can
# hide an include, so the compiler is then asked, with the ARGUMENTs, what else the copies include.
copy_sources() {
    local names=$2 file copy has_copied=yes words=("${@:3}")
    rm -rf "$copies"
    while [ "$has_copied" ]; do
        has_copied=
        while IFS= read -r file; do
            [[ -f $file && $file != "$copies"/* ]] || continue
            copy=$(copy_of "$(dirname -- "$file")")/${file##*/}
            [ ! -e "$copy" ] || continue
            has_copied=yes
            mkdir -p "${copy%/*}"
            # The first line gives the original's name, for messages and for gdb.
            if [ "$1" = c ]; then
                LC_ALL=C sed 's/["\\]/\\&/g; s/.*/#line 1 "&"/' <<<"$file" >"$copy"
                words+=(-idirafter "$(dirname -- "$file")")
            else
                printf '%%line 0+1 %s\n' "$file" >"$copy"
            fi
            LC_ALL=C sed -e "1s/^$byte_order_mark//" -e "/$ctrl_z/q" <"$file" |
                LC_ALL=C cut -d "$ctrl_z" -f 1 >>"$copy"
        done <<<"$names"
        names=$("$1_includes" "${words[@]}")
    done
}

# Succeeds if one of the files that are named on the input holds a Ctrl-Z.
has_ctrl_z() {
    local file names=()
    while IFS= read -r file; do names+=("$file"); done
    LC_ALL=C grep -qsF "$ctrl_z" -- "${names[@]}"
}

# run_gcc SOURCE ARGUMENT...: if GCC accepts the files as they are, then a Ctrl-Z in them is a part
# of a comment or a string, and it stays.
run_gcc() {
    local words=("${c_flags[@]}" -x c "$1") names word before='' searched=()
    names=$1$'\n'$(c_includes "${words[@]}")
    if has_ctrl_z <<<"$names" &&
        ! "$compiler" "${words[@]}" -Werror=endif-labels -fsyntax-only 2>/dev/null; then
        for word in "${c_flags[@]}"; do
            [ "$before" != -I ] || word=-I$word
            [[ $word != -I* || ! -d ${word#-I} ]] || searched+=(-I "$(copy_of "${word#-I}")")
            before=$word
        done
        words=("${searched[@]}" "${c_flags[@]}" "-ffile-prefix-map=$(copy_of "$folder")=$folder"
            -x c "$(copy_of "$folder")/${1##*/}")
        copy_sources c "$names" "${words[@]}"
    fi
    "$compiler" "${words[@]}" "${@:2}"
}

# run_nasm SOURCE ARGUMENT...
run_nasm() {
    local words=(-f elf32 -I "$(copy_of "$folder")/" -I "$folder/" "$(copy_of "$folder")/${1##*/}")
    copy_sources asm "$1" "${words[@]}"
    nasm -g -F dwarf "${words[@]}" "${@:2}"
}

# Each kind of part has two functions. KIND_input prints all that the part depends on, and
# KIND_build makes the part. Both take the source file and the part's object file.

c_input() {
    "$compiler" --version
    printf '%s\n' "${c_flags[@]}"
    run_gcc "$1" -E
}

c_build() {
    run_gcc "$1" -c -o "$2"
}

asm_input() {
    nasm -v
    run_nasm "$1" -E
}

# A folder from DOS may still hold sources for TASM or MASM. They do no harm while the program uses
# nothing of them. If the program does, the linker stops the build, after this message.
asm_build() {
    local status=0
    { bash tools/setup/packages.sh check asm && run_nasm "$1" -o "$2"; } >"$2.log" 2>&1 || status=$?
    head -n 10 "$2.log" >&2
    [ $status -eq 0 ] || echo "$1 is left out of the program, because NASM did not build it." >&2
}

pictures_input() {
    "$compiler" --version
    printf '%s\n' "${flags[@]}"
    cksum "${pictures[@]}" tools/sprite.py tools/pictures/*.* kernel/sprite/bmp* include/timer18/sprite.h
}

pictures_build() {
    bash tools/setup/packages.sh check sprite
    sh tools/make/python.sh -m tools.pictures.sprite_folder -- "$1" "$2.c"
    "$compiler" "${flags[@]}" -c "$2.c" -o "$2"
}

# update KIND SOURCE PART: builds the part, unless its input is the same as the last time.
update() {
    local input=$3.input
    "$1_input" "$2" "$3" >"$input.new" 2>&1 || true # building will say what is wrong
    # Only the assembler reads the file that an incbin names, so such a part is always built.
    if [ -e "$3" ] && cmp -s "$input.new" "$input" && ! grep -qiw incbin "$input"; then
        rm "$input.new"
    else
        rm -f "$3"
        "$1_build" "$2" "$3"
        mv "$input.new" "$input"
    fi
}

mkdir -p "$parts"
objects=()
for source in ${c_files[@]+"${c_files[@]}"}; do # bash 3.2 takes an empty array for an unset one
    update c "$source" "$parts/${source##*/}.o"
    objects+=("$parts/${source##*/}.o")
done
if [ ${#pictures[@]} -gt 0 ]; then
    update pictures "$folder" "$parts/pictures.o"
    objects+=("$parts/pictures.o")
fi
# From an archive, the linker takes only the files that the program uses.
archive=$parts/assembly.a
printf '!<arch>\n' >"$archive"
for source in ${asm_files[@]+"${asm_files[@]}"}; do
    part=$parts/${source##*/}.o
    update asm "$source" "$part"
    rm -f "$part.log"
    [ ! -e "$part" ] || "${CROSS_COMPILE}ar" rsD "$archive" "$part"
done
objects+=("$archive")

"${CROSS_COMPILE}ld" -m elf_i386 -r -z noexecstack -u app_main -o "$object.new" "${objects[@]}"
rm "$archive"
symbols=$("${CROSS_COMPILE}nm" --defined-only --extern-only "$object.new")
grep -q ' [TW] app_main$' <<<"$symbols" ||
    fail "it must define int app_main(void), not static; that takes the place of main"
cmp -s "$object.new" "$object" || mv "$object.new" "$object"
rm -f "$object.new"
