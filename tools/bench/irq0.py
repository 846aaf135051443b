"""Counts the instructions of one IRQ0, by stepping through it with gdb."""

import re
import subprocess
from pathlib import Path

from tools.emulators.qemu import PATIENCE_S, Machine, Qemu

GDB_STUB = "-gdb unix:gdb.sock,server=on,wait=off"

# Now and then a tick also rings an alarm or runs the watchdog. The shortest one does neither.
STEP_THROUGH_TICKS = """
import gdb
gdb.execute("target remote gdb.sock")
gdb.execute("break *interrupt_stub_32")
for _ in range(8):
    gdb.execute("continue")
    count = 1
    while "iret" not in gdb.execute("x/i $pc", to_string=True):
        gdb.execute("stepi", to_string=True)
        count += 1
    print("instructions", count)
"""


def instructions_in_irq0(kernel: Path) -> int:
    """From the first instruction of the interrupt's stub to its iret, while the demo runs."""
    with Qemu(Machine(kernel, hardware=GDB_STUB)) as qemu:
        qemu.wait_for("second")
        (qemu.folder / "step.py").write_text(STEP_THROUGH_TICKS)
        printed = subprocess.run(["gdb", "-nx", "-batch", "-x", "step.py", kernel.resolve()],
                                 cwd=qemu.folder, capture_output=True, text=True, check=True,
                                 timeout=PATIENCE_S).stdout
    return min(map(int, re.findall(r"^instructions (\d+)$", printed, re.MULTILINE)))
