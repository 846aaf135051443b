"""Stops QEMU for a known time, and compares that with the longest stall that the self-test saw."""

import signal
import time
from functools import partial

from tools.bench.part import ELF, Figures, Jobs, Part, Results, figure, markdown
from tools.emulators.qemu import Machine, Qemu

LENGTHS_MS = [20, 100, 500]
STOPS = 3  # the kernel watches for nine tenths of the time, so one stop alone could be missed
GAP_S = 0.13
# The self-test waits for the RTC's next second, and then draws frames for 2.8 s. So the watch for
# stalls begins between these two times after its first record.
EARLIEST_WATCH_S, LATEST_WATCH_S = 2.8, 4.0


def stop_for(qemu: Qemu, seconds: float) -> float:
    """Returns how long the stop really lasted, by the host's clock."""
    time.sleep(GAP_S)
    qemu.process.send_signal(signal.SIGSTOP)
    stopped = time.monotonic()
    time.sleep(seconds)
    lasted = time.monotonic() - stopped
    qemu.process.send_signal(signal.SIGCONT)
    return lasted


def measure(length_ms: int) -> Figures:
    stops_s = STOPS * (GAP_S + length_ms / 1000)
    stalls_s = LATEST_WATCH_S - EARLIEST_WATCH_S + stops_s + 0.5  # half of the soak
    options = f"screen=selftest soak={2 * stalls_s:.2f} seconds=1"
    with Qemu(Machine(ELF, options, shift=None)) as qemu:
        qemu.wait_for("selftest")
        time.sleep(LATEST_WATCH_S)
        true_s = max(stop_for(qemu, length_ms / 1000) for _ in range(STOPS))
        stalls = qemu.wait_for("done").last("stalls")
    return {"true_ms": true_s * 1000, "seen_ms": stalls["longest_us"] / 1000}


def jobs(quick: bool) -> Jobs:
    return {f"{ms} ms": partial(measure, ms) for ms in (LENGTHS_MS[1:2] if quick else LENGTHS_MS)}


def table(results: Results) -> str:
    return markdown(["stopped for, ms", "longest stall measured, ms", "off by"], (
        [figure(run["true_ms"]), figure(run["seen_ms"]),
         f"{run['seen_ms'] / run['true_ms'] - 1:+.1%}"] for run in results.values()))


STALLS = Part(jobs, table, real_time=True)
