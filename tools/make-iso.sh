#!/usr/bin/env bash
# Makes one image that boots as a CD or a USB disk, under BIOS and 64- and 32-bit UEFI. Its files
# also boot by UEFI when they are copied to a FAT stick, and from a multi-boot stick's GRUB.
# The arguments are described in image.sh.
set -euo pipefail
# shellcheck source=tools/make/image.sh
source "$(dirname "$0")/make/image.sh"

VOLUME_AT=32808 # where ISO 9660 keeps the volume's name
# All of GRUB would make the image four times as large. The last four poke at hardware.
MODULES="normal test echo ls reboot multiboot multiboot2 all_video videoinfo memrw iorw rdmsr wrmsr"
# What GRUB must have inside it to read the rest of itself, wherever the files were copied.
DISK_MODULES=(part_msdos part_gpt fat exfat ntfs iso9660)

read_arguments iso "$@"
refuse_other_files $VOLUME_AT
gather_files
add_grub_licence "timer18 has not changed this copy of GRUB."
mkdir -p "$tree/efi/boot"
echo 'source /boot/grub/grub.cfg' >"$tree/boot/grub/loopback.cfg"

for pair in x86_64-efi:bootx64.efi i386-efi:bootia32.efi; do
    target=${pair%:*}
    folder=$(grub_folder "$target")
    # --install-modules takes only modules that every target has.
    mkdir "$tree/boot/grub/$target"
    cp "$folder/efifwsetup.mod" "$tree/boot/grub/$target"
    # grub-mkrescue's own loader looks for the image. This one looks on the disk that it is on.
    grub mkimage --format="$target" --prefix=/boot/grub --output="$tree/efi/boot/${pair#*:}" \
        "${DISK_MODULES[@]}"
done

# GRUB loads a module for every kind of partition table, and complains of each one that is missing.
# They are built in, because reading them one by one scatters the memory that a PC of 4 MiB needs for
# the kernel. Some BIOSes list only disks with an active partition. Windows reads Joliet's names.
grub mkrescue --install-modules="$MODULES" --modules="multiboot2 $(xargs <"$folder/partmap.lst")" \
    --fonts= --locales= --themes= -o "$scratch/timer18.iso" "$tree" \
    -volid $VOLUME -joliet --mbr-force-bootable
mv -f "$scratch/timer18.iso" "$image"
