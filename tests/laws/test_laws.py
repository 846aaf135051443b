"""The laws of time, on fixed seeds. `make fuzz-time` tries new ones; laws.h explains the rest."""

import os
import subprocess

import pytest

from tests.boot.apps import built
from tests.boot.support import BUILD, run

FIRST_QEMU_SEED = int(os.environ.get("TIMER18_QEMU_SEED", 0))
PCS = [("", "-machine isapc -cpu 486"), ("", "-machine isapc -cpu pentium"), ("", ""),
       ("tick=lapic", ""), ("clock=pmtimer", ""), ("", "-machine q35,pit=off")]


@pytest.mark.parametrize("laws, first, count", [
    ("time", 0, 100), ("time", 100, 100), ("time", 200, 100), ("selftest", 0, 100),
    ("time", 412310, 1),  # A stopped PIT still interrupts at each new start.
    ("time", 412797, 1),  # The HPET stops, and takes the heartbeat with it, under long calls.
    ("time", 413605, 1),  # A round of the watchdog follows a call of five seconds.
    ("time", 418666, 1),  # Rounds come between callbacks that keep changing the rate.
    ("time", 433090, 1),  # On a very slow bus, the calibration's first points scatter widely.
    ("time", 917476, 1),  # The APIC's timer falls silent during a call of five seconds.
    ("time", 1201800, 1),  # On a 486, the rate changes inside irq_hold.
    ("time", 1204927, 1),  # On a very slow bus, the TSC gets 1% fast and accuses the APIC's timer.
    ("time", 1209808, 1),  # The APIC gives a fast tick, and each tick spins until it is due.
    ("time", 1304625, 1),  # The TSC stops while the kernel spins for a callback's moment.
    ("selftest", 2026, 1),  # The TSC jumps just after the RTC's second.
    ("selftest", 2209, 1),  # On a very slow bus, a look at the RTC takes longer than its period.
    ("time", 1402612, 1),  # A callback's new rate starts later, in a tick with no calls.
    ("selftest", 3852, 1),  # The TSC jumps, and a timer is given up in the same stretch.
    ("selftest", 3936, 1),  # The clock's counter slows down while the ticks are counted.
    ("time", 1911525, 1),  # A stall comes while the watchdog takes its first readings.
    ("time", 1805682, 1),  # The APIC's timer gives the tick, and falls silent during a long call.
    ("time", 1511898, 1),  # With no TSC, a stall lasts nearly as long as the PM timer's wrap.
    ("time", 1600365, 1),  # The TSC slows down in a halt, and a stall comes while that is tested.
    ("selftest", 1411, 1),  # The clock reads the PIT, and one of two other counters jumps.
    ("selftest", 6472, 1),  # With no TSC, a stall is longer than the PM timer's wrap.
    ("time", 1407114, 1),  # The HPET's tick stops just before a call of five seconds.
    ("time", 2302433, 1),  # A stall makes a window of the vote end before the RTC's beat.
    ("time", 2411829, 1),  # The TSC stops in a call that is longer than the PM timer's wrap.
    ("time", 2606559, 1),  # On a very slow bus, the RTC's interrupts cost far more than a tick.
    ("time", 2816661, 1),  # A burst of ticks keeps the one-shot interrupt waiting.
    ("time", 2903188, 1),  # With no APIC, a sleep comes before the stopped PIT is given up.
    ("selftest", 61605, 1),  # On a very slow bus, the PIT speeds up while its ticks are timed.
    ("selftest", 54657, 1),  # The RTC misses a jump of the TSC, and two counters see it.
    ("selftest", 1687, 1),  # These are jumps near a vote of the kernel, or near a stretch's end.
    ("selftest", 5815, 1),
    ("selftest", 10816, 1),
    ("selftest", 12482, 1),
    ("selftest", 20165, 1),
    ("selftest", 20474, 1),
    ("selftest", 41082, 1),
    ("selftest", 53375, 1),
    ("selftest", 41893, 1),  # With no TSC and no RTC, a stall is longer than the PM timer's wrap.
])
def test_on_simulated_pcs(laws, first, count):
    result = subprocess.run([BUILD / "laws" / laws, str(first), str(count)], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.stdout == f"{count} seeds, 0 failed\n"


@pytest.mark.parametrize("seed", range(FIRST_QEMU_SEED, FIRST_QEMU_SEED + 3 * len(PCS)))
def test_in_qemu(seed):
    options, hardware = PCS[seed % len(PCS)]
    report = run(f"delay={seed / 1000} {options}", built("tests/laws/in_qemu.c"),
                 hardware=hardware, video="-vga none")
    story = "\n".join(line for line in report.lines if not line.startswith("tick "))
    assert not report.all("broken_law"), story
    broken = {each["chip"] for each in report.all("broken")}
    named = {each["about"] for each in report.all("warning")}
    # With no other counter, the clock is the PIT's channel 0, and a new start mends that.
    assert named <= broken | ({"clock"} if broken and "486" in hardware else set()), story
    assert "rtc" in named or "rtc" not in broken, story
    assert report.last("done")["status"] == "ok", story
