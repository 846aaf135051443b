"""The self-test starts every CPU, and blames one only if its TSC is out of step or it is silent."""

import re
import struct
import subprocess

import pytest

from tests.boot import faults
from tests.boot.firmware import BOCHS_DISPLAY, booting, make_iso
from tests.boot.support import ELF, run, start
from tests.boot.test_selftest import QUICK, checks_after_fault, detail, not_passed
from tools.emulators.bochs import run_bochs
from tools.emulators.qemu import run_to_end

BOCHS_IPS = 4_000_000


def assert_in_step(report, ids):
    assert [cpu["id"] for cpu in report.all("cpu")] == ids
    for cpu in report.all("cpu"):
        assert abs(cpu["offset_cycles"]) <= cpu["error_cycles"] < 5000
        assert abs(cpu["drift_ppm"]) < 1
    assert report.last("selftest")["failed"] == 0
    assert "cpus" not in not_passed(report.all("check"))


def in_bochs(folder, cpu, command, until="done"):
    iso = make_iso(folder, f"{QUICK} seconds=1", f"start_timer18 $options\n{command}\nboot")
    return run_bochs(iso, BOCHS_IPS, until, cpu=cpu, log=folder / "bochs.log")


@pytest.mark.parametrize("smp, ids", [
    ("16", list(range(16))),
    ("2,maxcpus=4", [0, 1]),  # the MADT lists two empty sockets
    ("6,sockets=2,cores=3", [0, 1, 2, 4, 5, 6])])
def test_every_cpu_is_listed_and_none_is_blamed(smp, ids):
    report = run(f"{QUICK} seconds=1", hardware=f"-smp {smp}")
    assert_in_step(report, ids)
    assert not_passed(report.all("check")) == {}


def test_so_too_under_uefi(tmp_path):
    iso = make_iso(tmp_path, f"{QUICK} seconds=1")
    report = run_to_end(booting(iso, "OVMF 64", hardware="-smp 2", video=BOCHS_DISPLAY))
    assert_in_step(report, [0, 1])
    assert not_passed(report.all("check")) == {"retrace": "skip"}


def test_an_offset_that_tsc_adjust_explains_is_only_a_warning(tmp_path):
    """The same boot has x2APIC mode on, and a CPU whose stated rate is wrong. That CPU also
    promises a count of SMIs, but reading its MSR faults."""
    adjust = 0x12345678
    report = in_bochs(tmp_path, "model=tigerlake, count=2, ignore_bad_msrs=0",
                      f"wrmsr 0x1b 0xfee00d00\nwrmsr 0x3b {adjust:#x}")
    boot_cpu, other = report.all("cpu")
    assert (boot_cpu["tsc_adjust"], other["tsc_adjust"]) == (adjust, 0)
    assert abs(other["offset_cycles"] + adjust) <= other["error_cycles"] < 5000
    warnings = {check["name"]: check.get("warning") for check in report.all("check")}
    assert warnings["cpus"] == "IA32_TSC_ADJUST differs"
    assert warnings["tsc"] == "CPUID states another rate"
    assert "fail" not in not_passed(report.all("check")).values()
    assert "RDMSR: Unknown register 0x34" in (tmp_path / "bochs.log").read_text(errors="replace")


def test_eight_cpus_are_done_within_ten_seconds():
    with start("screen=selftest", hardware="-smp 8") as qemu:
        qemu.wait_for("selftest", 2)
        after = qemu.wait_for_more("second").text.partition("selftest state=finished")[2]
    assert int(re.search(r"^second .* tsc=(\d+)", after, re.MULTILINE)[1]) < 10e9


def written_tsc(folder):
    """When, by Bochs's own count of cycles, the boot CPU's TSC was written."""
    log = (folder / "bochs.log").read_text(errors="replace")
    return int(re.findall(r"^(\d+)i\[CPU0 *\].*TSC", log, re.MULTILINE)[-1])


def test_a_tsc_that_firmware_wrote_fails_by_the_true_offset(tmp_path):
    """Bochs repeats itself exactly, so the first run tells what the second must write."""
    def write_tsc(value, until):
        return in_bochs(tmp_path, "model=ryzen, count=2", f"wrmsr 0x10 {value:#014x}", until)

    write_tsc(0, "boot")
    value = written_tsc(tmp_path) - 2000
    report = write_tsc(value, "done")
    truth = written_tsc(tmp_path) - value
    other = report.all("cpu")[1]
    assert 1000 < abs(truth) < 3000
    assert abs(other["offset_cycles"] - truth) <= other["error_cycles"] < 500
    assert not_passed(report.all("check"))["cpus"] == "fail"


def test_a_silent_cpu_is_named_and_a_second_run_wakes_the_others_again():
    def list_a_cpu_that_is_not_there(qemu):
        answer = subprocess.run(["gdb", "-nx", "-batch", "-ex", "print/x &'acpi.c'::found.cpu_ids",
                                 ELF], check=True, text=True, capture_output=True).stdout
        faults.write_memory(qemu, int(answer.split()[-1], 16) + 4, struct.pack("<II", 9, 300))

    with start(QUICK, hardware=f"-smp 4 {faults.WITH_GDB_STUB}") as qemu:
        checks = checks_after_fault(qemu, list_a_cpu_that_is_not_there)
        cpus = qemu.report().all("cpu")[-4:]
    assert not_passed(checks) == {"cpus": "fail"}
    assert detail(checks, "cpus") == "CPU 9 does not answer"
    assert [(cpu["id"], cpu.get("state")) for cpu in cpus] == [
        (0, None), (9, "silent"), (300, "unreachable"), (3, None)]
