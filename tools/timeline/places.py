"""Names the addresses of a kernel, from its ELF file of 32 or 64 bits."""

import struct
import subprocess
from pathlib import Path

ELF_MAGIC, CLASS_64, LOADED, EXECUTABLE = b"\x7fELF", 2, 1, 0x1


def segments_of_code(elf: bytes) -> list[range]:
    """At their virtual and their physical addresses. System V ABI, "Program Header"."""
    wide = elf[4] == CLASS_64
    start, size, count = struct.unpack_from("<32xQ14xHH" if wide else "<28xI10xHH", elf)
    found = []
    for at in range(start, start + size * count, size or 1):
        if wide:
            kind, flags, virtual, physical, length = struct.unpack_from("<II8xQQQ", elf, at)
        else:
            kind, virtual, physical, length, flags = struct.unpack_from("<I4xIII4xI", elf, at)
        if kind == LOADED and flags & EXECUTABLE:
            found += [range(virtual, virtual + length), range(physical, physical + length)]
    return found


class Places:
    """Call it with an address to get "function (file:line)", or as much of that as is known."""

    def __init__(self, elf: Path | None) -> None:
        self._elf = elf
        self._code = segments_of_code(elf.read_bytes()) if elf else []
        self._names: dict[int, str] = {}

    def is_outside_code(self, address: int) -> bool:
        """False if that is not known."""
        return bool(self._code) and not any(address in segment for segment in self._code)

    def __call__(self, address: int) -> str:
        if address not in self._names:
            known = self._elf and not self.is_outside_code(address)
            self._names[address] = self._look_up(address) if known else ""
        return self._names[address]

    def _look_up(self, address: int) -> str:
        answer = subprocess.run(["addr2line", "-Cfs", "-e", str(self._elf), hex(address)],
                                capture_output=True, text=True, errors="replace").stdout
        function, _, line = answer.strip().partition("\n")
        if function in ("", "??"):
            return ""
        line = line.partition(" (discriminator")[0]
        return f"{function} ({hex(address) if '?' in line or line.endswith(':0') else line})"
