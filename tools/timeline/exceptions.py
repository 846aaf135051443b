"""The CPU's exceptions and their error codes. Intel SDM volume 3, "Interrupt and Exception
Handling"."""

from tools.timeline.events import Vector

RESERVED_VECTORS = 32
NAMES = {
    0: "divide error (#DE)", 1: "debug exception (#DB)", 2: "NMI", 3: "breakpoint (#BP)",
    4: "overflow (#OF)", 5: "bound range exceeded (#BR)", 6: "invalid opcode (#UD)",
    7: "device not available (#NM)", 8: "double fault (#DF)", 10: "invalid TSS (#TS)",
    11: "segment not present (#NP)", 12: "stack fault (#SS)", 13: "general protection fault (#GP)",
    14: "page fault (#PF)", 16: "x87 error (#MF)", 17: "alignment check (#AC)",
    18: "machine check (#MC)", 19: "SIMD error (#XM)"}
NAME_A_SELECTOR, PAGE_FAULT = (10, 11, 12, 13), 14
IN_IDT, IN_LDT, INDEX_SHIFT = 0x2, 0x4, 3
PAGE_PRESENT, PAGE_WRITE, PAGE_USER, PAGE_FETCH = 0x1, 0x2, 0x4, 0x10


def name_of(vector: int) -> str:
    return NAMES.get(vector, f"reserved exception {vector}")


def describe(exception: Vector, gate_shift: int = INDEX_SHIFT) -> str:
    """`gate_shift` is the place of a gate's number in the error code."""
    text, error = name_of(exception.number), exception.error
    if error is None:
        return text
    if exception.number == PAGE_FAULT:
        access = "fetch" if error & PAGE_FETCH else "write" if error & PAGE_WRITE else "read"
        return (f"{text}, error {error:#x}: a {access}" + " in user mode" * bool(error & PAGE_USER)
                + (f" of {exception.cr2:#x}" if exception.cr2 is not None else "")
                + (", not allowed" if error & PAGE_PRESENT else ", not mapped"))
    if exception.number not in NAME_A_SELECTOR:
        return text
    if error & IN_IDT:
        return f"{text}, error {error:#x}: the IDT's gate {error >> gate_shift:#04x}"
    if error >> INDEX_SHIFT:
        return (f"{text}, error {error:#x}: selector {error & ~3:#04x}, "
                f"entry {error >> INDEX_SHIFT} of the {'LDT' if error & IN_LDT else 'GDT'}")
    return f"{text}, error {error:#x}: a null selector, or no selector"
