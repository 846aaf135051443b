"""What a judge needs from an emulated PC. qemu_machine.py offers it in QEMU, and the site in v86.

This file, lab.py, boot.py, symbols.py, verdict.py, catalog.py and the judges also run in a browser.
They use only Python's standard library, and no clock, process or environment.
"""

from typing import NamedTuple, Protocol, Sequence

TSC_HZ = 1_000_000_000  # The TSC counts nanoseconds of emulated time.
PIT_HZ = 1_193_182  # as emulators round it

# Before the kernel starts, the machine writes Setup.memory() here. See SEAL and SETUP in probe.h.
SETUP_ADDRESS = 0x7FFFF0
SEAL_BYTES = 12  # with the zeros that end the text
ANSWER_MAY_PRINT, PORT_TRIED_TO_PRINT = 1 << 31, 0xE9  # See labs/course/probe_print.asm.
KERNEL_MEMORY = range(0x100000, 0x200000)
INTERRUPTS_ON = 1 << 9

# The capabilities that a machine may lack. Each one completes the sentence "This machine has no".
EXACT_INSTRUCTIONS = "way to interrupt at every instruction"
IOAPIC = "I/O APIC"
IRQ7_DEVICE = "device on IRQ7"
KEYS = "keys to press"
LOCAL_APIC = "local APIC"
RETRACE = "retrace that keeps time to within 50 microseconds"


class Setup(NamedTuple):
    """One boot of a probe."""

    machine: str  # QEMU's name for a chipset. An emulator that has only one chipset ignores it.
    numbers: tuple[int, ...]  # The probe finds these in SETUP.
    shift: int = 7  # An instruction takes 2**shift ns.
    bios: bool = False  # Must a full BIOS set up the keyboard? A boot then takes twice as long.
    vga: bool = False  # Must there be a VGA, with a retrace that follows the emulated time?
    left_out: int = 0  # The checker sets a bit here for each part that the probe must leave out.
    prints: bool = False  # Does the answer's `print` work? Such a boot is never judged.
    seal: str = ""  # A line is a record only if it starts with this, which no answer can guess.

    def memory(self) -> bytes:
        flags = self.left_out | ANSWER_MAY_PRINT * self.prints
        return (self.seal.encode().ljust(SEAL_BYTES, b"\0")
                + b"".join(word.to_bytes(4, "little") for word in (flags, *self.numbers)))


class Write(NamedTuple):
    """The CPU wrote to a port, or to a register of an APIC."""

    address: int
    value: int


class Cpu(NamedTuple):
    eip: int
    eflags: int
    halted: bool
    was_reset: bool  # by a triple fault; the other fields are then those from just before it
    idt_base: int
    idt_limit: int


class Machine(Protocol):
    """A PC that is running a probe. It may run ahead of the writes that it has handed over."""

    kernel: bytes  # the ELF file that it booted

    def writes(self, until_s: float) -> Sequence[Write]:
        """Waits for more writes, and returns them in order. Returns none if the CPU has stopped for
        good, or if the emulated time since power-on has passed `until_s`, which may be infinite."""

    def cpu(self) -> Cpu:
        """The CPU's state now."""

    def read_memory(self, address: int, size: int) -> bytes:
        """The memory's contents now."""

    def press(self, *keys: str) -> None:
        """Presses and releases each key. The keys are small letters."""

    def source_line(self, address: int) -> str:
        """The file and line of an instruction, as in "pit.c:12", or "" if they are not known."""
