"""Breaks a running machine's hardware from outside, through QEMU's monitor and its gdb stub."""

import socket
import struct
import subprocess

from tests.boot.support import ELF
from tools.emulators.qemu import PATIENCE_S

WITH_GDB_STUB = "-gdb unix:gdb.sock,server=on,wait=off"  # write_memory needs this in `hardware`

HPET_CONFIG = 0xFED00010
PCI_ADDRESS, PCI_DATA = 0xCF8, 0xCFC
PIIX4_PM_ENABLE = 0x80000000 | 1 << 11 | 3 << 8 | 0x80  # device 1, function 3, PMREGMISC
PIT_COMMAND, PIT_CHANNEL_0, PIT_0_RATE = 0x43, 0x40, 0x34
RTC_INDEX, RTC_DATA = 0x70, 0x71
RTC_MINUTES, RTC_HOURS, RTC_A, RTC_B = 0x02, 0x04, 0x0A, 0x0B
RTC_A_DIVIDER_RESET, RTC_B_SET_24_HOURS = 0x76, 0x82
VGA_SEQUENCER, VGA_WRITE_PLANES = 0x3C4, 2


def write_ports(qemu, *writes, size="b"):
    """Each write is (port, value)."""
    for port, value in writes:
        assert qemu.monitor(f"o /{size} {port:#x} {value:#x}") == ""


def write_memory(qemu, address, data):
    """Writes to a physical address, which may be a device's register."""
    with qemu.awake(), socket.socket(socket.AF_UNIX) as stub:
        stub.settimeout(PATIENCE_S)
        stub.connect(str(qemu.folder / "gdb.sock"))
        for packet in ("Qqemu.PhyMemMode:1", f"M{address:x},{len(data):x}:{data.hex()}"):
            stub.sendall(f"${packet}#{sum(packet.encode()) % 256:02x}".encode())
            reply = b""
            while b"$OK#" not in reply:
                part = stub.recv(1)
                assert part and b"$E" not in reply, f"the gdb stub refused {packet}"
                reply += part
        qemu.qmp("cont")  # The stub stopped the machine at the connection.


def stop_hpet(qemu):
    write_memory(qemu, HPET_CONFIG, bytes(4))


def stop_pmtimer(qemu):
    write_ports(qemu, (PCI_ADDRESS, PIIX4_PM_ENABLE), (PCI_DATA, 0), size="w")


def stop_rtc(qemu):
    write_ports(qemu, (RTC_INDEX, RTC_A), (RTC_DATA, RTC_A_DIVIDER_RESET))


def scramble_rtc(qemu):
    """As after a flat battery: the hour is 77."""
    write_ports(qemu, (RTC_INDEX, RTC_B), (RTC_DATA, RTC_B_SET_24_HOURS),
                (RTC_INDEX, RTC_HOURS), (RTC_DATA, 0x77))


def set_irq0_divisor(qemu, divisor):
    write_ports(qemu, (PIT_COMMAND, PIT_0_RATE),
                (PIT_CHANNEL_0, divisor & 0xFF), (PIT_CHANNEL_0, divisor >> 8))


def protect_video_memory(qemu):
    write_ports(qemu, (VGA_SEQUENCER, VGA_WRITE_PLANES), (VGA_SEQUENCER + 1, 0))


def misstate_rate(qemu, counter, factor):
    """QEMU's crystals cannot be bent, so this bends the rate that the kernel has on record for
    one: it then seems to run `factor` times too fast."""
    symbols = subprocess.run(["nm", ELF], capture_output=True, text=True, check=True).stdout
    address = next(int(line.split()[0], 16) for line in symbols.splitlines()
                   if line.endswith(f" {counter}")) + 4  # struct counter: a name, then the rate
    (hz,) = struct.unpack("<d", qemu.read_memory(address, 8))
    assert 1e6 < hz < 2e9, "struct counter has changed"
    write_memory(qemu, address, struct.pack("<d", hz / factor))
