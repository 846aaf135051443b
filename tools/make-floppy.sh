#!/usr/bin/env bash
# Makes the image of a 1.44 MB floppy that boots under a BIOS. The arguments are described in
# image.sh. It is an ordinary DOS disk with GRUB's boot sector. The boot sector cannot read a file
# system, so the rest of GRUB is the disk's first file, whose place is known.
set -euo pipefail
# shellcheck source=tools/make/image.sh
source "$(dirname "$0")/make/image.sh"

SECTOR_BYTES=512
DISK_SECTORS=2880
FIRST_FILE_SECTOR=33 # after the boot sector, two FATs of 9 sectors, and a root folder of 14
FOLDER_SECTORS=2     # boot/ and boot/grub/
VOLUME_AT=43         # where FAT's boot sector keeps the volume's name
CORE_SECTOR_AT=92    # where GRUB's boot sector keeps the number of core.img's first sector
NEXT_SECTOR_AT=500   # where that sector keeps the number of the second
# gzio unpacks a compressed file as GRUB reads it, so the menu is the same as the ISO's.
MODULES=(biosdisk fat gzio normal test echo ls reboot multiboot2)
# The machine code of "mov eax, cr4", "and eax, ~PAE" and "mov cr4, eax", and as many bytes of "nop".
TURN_PAE_OFF='\x0f\x20\xe0\x83\xe0.\x0f\x22\xe0'
DO_NOTHING='\x90\x90\x90\x90\x90\x90\x90\x90\x90'

# sectors_of FILE...: prints how many sectors the files take together.
sectors_of() {
    local file total=0
    for file in "$@"; do
        total=$((total + ($(wc -c <"$file") + SECTOR_BYTES - 1) / SECTOR_BYTES))
    done
    echo $total
}

# set_byte FILE OFFSET VALUE
set_byte() {
    printf '%b' "\\x$(printf %x "$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

# copy_grub_for_486 FOLDER: just before GRUB starts a kernel, it turns PAE off in the register CR4.
# The first 486s have no CR4, and restart there. Under a BIOS, PAE is never on, so our copy of GRUB
# leaves that step out.
copy_grub_for_486() {
    local original
    original=$(grub_folder i386-pc)
    cp -RL "$original" "$1"
    sed "s/$TURN_PAE_OFF/$DO_NOTHING/g" "$original/relocator.mod" >"$1/relocator.mod"
    if cmp -s "$original/relocator.mod" "$1/relocator.mod"; then
        fail "$original/relocator.mod lacks the code that we change for a 486. Use GRUB 2.06."
    fi
    add_grub_licence \
        "This copy of GRUB was changed for timer18 in December 2026, because the first" \
        "486s have no CR4. In relocator.mod, which is inside core.img, nop replaces the" \
        'three instructions under "Turn off PAE" in relocator16.S and relocator32.S of' \
        "grub-core/lib/i386. timer18's tools/make-floppy.sh makes the change."
}

read_arguments floppy "$@"
refuse_other_files $VOLUME_AT
gather_files
gzip -9 -n <"$tree/boot/timer18.elf" >"$scratch/kernel.gz"
mv "$scratch/kernel.gz" "$tree/boot/timer18.elf"
copy_grub_for_486 "$scratch/grub"
grub mkimage --directory="$scratch/grub" --format=i386-pc --prefix=/boot/grub \
    --output="$tree/core.img" "${MODULES[@]}"

file_sectors=$(sectors_of "$tree/core.img" "$tree"/boot/*.* "$tree"/boot/grub/*)
excess=$((FIRST_FILE_SECTOR + FOLDER_SECTORS + file_sectors - DISK_SECTORS))
[ $excess -le 0 ] ||
    fail "This does not fit on a 1.44 MB floppy: even compressed, it is" \
        "$((excess * SECTOR_BYTES)) bytes too large." \
        "Make the program's pictures or data smaller, or use make iso."

(
    cd "$tree" # mtools would give a meaning to some characters of a longer path
    mformat -i ../floppy.img -C -f 1440 -B "$(grub_folder i386-pc)/boot.img" -v $VOLUME ::
    set_byte ../floppy.img $CORE_SECTOR_AT $FIRST_FILE_SECTOR
    set_byte core.img $NEXT_SECTOR_AT $((FIRST_FILE_SECTOR + 1))
    mcopy -i ../floppy.img -s core.img boot ::
    mattrib -i ../floppy.img +r +s +h ::core.img # so that a defragmenter leaves the file in place
)
mv -f "$scratch/floppy.img" "$image"
