"""Reads the kernel's memory through QEMU's monitor, which needs no serial port."""

import struct
import subprocess
from collections import namedtuple
from functools import cache

from tests.boot.support import ELF

HPET_COUNTER = 0xFED000F0
HPET_PERIOD_NS = 10  # QEMU's
SLOW_TICK_NS = 65536 * 88000 / 105

PLACES = ["tick.source", "tick.arrived_ns", "tick.slow_count", "tick.next_slow_ns",
          "boot.command_line", "boot.module_address", "boot.module_size",
          "boot.framebuffer.bits_per_pixel", "font_glyphs", "clock_tsc"]

# The nanosecond clock at the last tick, and the count behind Clock with its fraction.
LastTick = namedtuple("LastTick", "ns slow_ticks")


@cache
def _addresses():
    questions = [word for place in PLACES for word in ("-ex", f"print/x (unsigned)&{place}")]
    answers = subprocess.run(["gdb", "-nx", "-batch", *questions, ELF], check=True, text=True,
                             capture_output=True).stdout
    return dict(zip(PLACES, (int(line.split()[-1], 16) for line in answers.splitlines()),
                    strict=True))


def address_of(place):
    return _addresses()[place]


def number(qemu, place, size=4):
    return int.from_bytes(qemu.read_memory(address_of(place), size), "little")


def text_at(qemu, address, limit=1025):
    return qemu.read_memory(address, limit).split(b"\0")[0].decode()


def hpet_ns(qemu):
    """Emulated time since something started the HPET."""
    return int(qemu.monitor(f"xp /1gx {HPET_COUNTER:#x}").split()[-1], 16) * HPET_PERIOD_NS


def last_tick(qemu):
    now_ns, next_ns = number(qemu, "tick.arrived_ns", 8), number(qemu, "tick.next_slow_ns", 8)
    return LastTick(now_ns, number(qemu, "tick.slow_count") + 1 - (next_ns - now_ns) / SLOW_TICK_NS)


def tick_source(qemu):
    name, = struct.unpack("<I", qemu.read_memory(number(qemu, "tick.source"), 4))
    return text_at(qemu, name, 16)
