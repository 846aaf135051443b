"""The TSC's measured rate against its true one."""

import pytest

from tests.boot.support import start
from tools.emulators.qemu import EXACT_TSC_HZ


def calibrate(**machine):
    with start(**machine) as qemu:
        result = qemu.wait_for("tsc").last("tsc")
    return result, abs(result["hz"] / EXACT_TSC_HZ - 1) * 1e6


@pytest.mark.parametrize("shift", range(6))
def test_within_1_ppm_in_15_ms_with_a_true_bound(shift):
    result, error_ppm = calibrate(shift=shift)
    assert result["reference"] == "pit"
    assert error_ppm <= 1
    assert error_ppm <= result["error_ppm"] <= 5
    assert 0 < result["took_us"] <= 15_000


@pytest.mark.parametrize("shift", [2, 5])
@pytest.mark.parametrize("reference, hardware, limit_ppm", [
    ("hpet", "-machine q35,pit=off", 2),
    ("pmtimer", "-machine q35,pit=off,hpet=off", 2),
    ("rtc", "-machine pc,pit=off,hpet=off,acpi=off", 100),
])
def test_with_no_pit(reference, hardware, limit_ppm, shift):
    result, error_ppm = calibrate(shift=shift, hardware=hardware)
    assert result["reference"] == reference
    assert error_ppm <= min(limit_ppm, result["error_ppm"])
