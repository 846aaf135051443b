"""The share of time for which the CPU is halted, judged from outside the guest.

On exact time every instruction takes the same time, and QEMU counts them. Whatever part of
the time the instructions do not account for was spent halted."""

from tools.emulators.qemu import Machine
from tools.emulators.stepped import SteppedQemu


def halted_pct(machine: Machine, seconds: int) -> float:
    """Over at least that many seconds of a run that goes on for ever."""
    assert machine.shift is not None
    looks = []
    with SteppedQemu(machine) as qemu:
        for wait in (1, seconds + 1):
            qemu.wait_for_more("second", wait)
            looks.append((qemu.qmp("query-replay")["icount"] << machine.shift, qemu.now_ns))
    (first_busy_ns, first_ns), (last_busy_ns, last_ns) = looks
    return float(100 * (1 - (last_busy_ns - first_busy_ns) / (last_ns - first_ns)))
