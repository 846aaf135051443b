"""What a kernel's ELF file tells: the names of its functions and variables, and its size."""

import struct
from typing import NamedTuple

SEGMENT_IS_LOADED = 1
SECTION_SYMBOL_TABLE = 2
SECTION_IS_EXECUTABLE = 0x4
KIND_BITS, KIND_FUNCTION = 0x0F, 2


class Symbol(NamedTuple):
    name: str
    address: int
    size: int  # in bytes; NASM gives every label the size 0
    is_code: bool  # a function, or a label in a section of instructions


def symbols_of(elf: bytes) -> list[Symbol]:
    """System V ABI, "Object Files". The file must be 32-bit and little-endian."""
    start, header_size, count = struct.unpack_from("<I10xHH", elf, 32)
    sections = [struct.unpack_from("<4xII4xIII", elf, start + index * header_size)
                for index in range(count)]
    code = {index for index, section in enumerate(sections) if section[1] & SECTION_IS_EXECUTABLE}
    found = []
    for kind, _, offset, size, link in sections:
        if kind == SECTION_SYMBOL_TABLE:
            names = sections[link][2]
            table = elf[offset:][:size]
            for at, address, length, info, home in struct.iter_unpack("<IIIBxH", table):
                name = elf[names + at:elf.index(0, names + at)].decode(errors="replace")
                if name and address:
                    is_code = info & KIND_BITS == KIND_FUNCTION or not length and home in code
                    found.append(Symbol(name, address, length, is_code))
    return found


def end_of_memory(elf: bytes) -> int:
    """The address after the last byte that a loader fills. System V ABI, "Program Header"."""
    start, header_size, count = struct.unpack_from("<I10xHH", elf, 28)
    segments = [struct.unpack_from("<I8xI4xI", elf, start + index * header_size)
                for index in range(count)]
    return int(max(address + size for kind, address, size in segments if kind == SEGMENT_IS_LOADED))


def symbol_at(symbols: list[Symbol], address: int) -> Symbol | None:
    """The function or variable that holds the address, or else the nearest label before it."""
    before = [symbol for symbol in symbols if symbol.address <= address]
    nearest = max(before, key=lambda symbol: (symbol.address, symbol.size), default=None)
    return nearest if nearest and not 0 < nearest.size <= address - nearest.address else None
