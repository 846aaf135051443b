"""Builds the small kernels of kernel.asm. As a program, it makes the manual's picture."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PICTURED = "NO_EOI"


def build(folder: Path, switches: str) -> Path:
    words = switches.split()
    bits, machine = (64, "elf_x86_64") if "MULTIBOOT2" in words else (32, "elf_i386")
    offset = 0xC0000000 if "HIGH" in words else 0
    (folder / "link.ld").write_text(
        f"ENTRY(start) SECTIONS {{ . = {offset} + 1M; .text : AT(1M) {{ *(.text) }} "
        ".bss : { *(.bss) } }")
    subprocess.run(["nasm", "-g", f"-felf{bits}", *(f"-D{word}" for word in words),
                    ROOT / "tests/doctor/kernel.asm", "-o", "kernel.o"], cwd=folder, check=True)
    subprocess.run([os.environ.get("CROSS_COMPILE", "") + "ld", "-m", machine, "-n", "-Tlink.ld",
                    "kernel.o", "-o", "kernel.elf"], cwd=folder, check=True, capture_output=True)
    return folder / "kernel.elf"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # The doctor fails, as it should for this kernel.
        subprocess.run([sys.executable, "-m", "tools.doctor", scratch,
                        f"--kernel={build(Path(scratch), PICTURED)}"], stdout=subprocess.DEVNULL)
        print(shutil.copyfile(Path(scratch, "timeline.svg"), sys.argv[1]))
