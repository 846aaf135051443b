"""The self-test's result gets off the machine: by QR code, and by `make check`."""

import json
import subprocess

from PIL import Image, ImageFilter

from tests.boot import faults
from tests.boot.firmware import make_iso
from tests.boot.support import BUILD, ELF, ROOT, make, start
from tests.boot.test_selftest import CHECKS, QUICK
from tools.emulators.qemu import Machine
from tools.emulators.stepped import SteppedQemu

LONGEST_NAME = "Intel(R) Core(TM) Ultra 9 285HX CPU @ 2.80GHz Ex"


def scan(image, folder):
    image.save(folder / "picture.bmp")
    return subprocess.run(["zbarimg", "-q", "--raw", "-Sdisable", "-Sqr.enable",
                           folder / "picture.bmp"], capture_output=True, text=True).stdout


def as_by_a_phone(screenshot):
    """On a 4:3 monitor, from one side, not level, out of focus and with greyish blacks."""
    flat = screenshot.convert("L").resize((1280, 960), Image.Resampling.BILINEAR)
    # The right edge is 12% shorter than the left. It must be a true perspective, as a camera's
    # is: a bilinear warp (QUAD) spaces the columns wrongly, and then some texts cannot be read.
    askew = flat.transform((1400, 1200), Image.Transform.PERSPECTIVE,
                           (0.92, 0, -60, -0.042, 0.95, -90, -0.000088, 0),
                           Image.Resampling.BILINEAR)
    turned = askew.rotate(7, Image.Resampling.BILINEAR, expand=True)
    return turned.filter(ImageFilter.GaussianBlur(2)).point(lambda value: 50 + value * 0.6)


def read_the_code(qemu, folder):
    """The text of the code on the screen. A photograph of the screen must read the same."""
    qemu.run_until_halted()
    screenshot = qemu.screenshot()
    text = scan(screenshot, folder)
    assert text and scan(as_by_a_phone(screenshot), folder) == text
    return text


def shows_a_code(qemu):
    """Only the page with the code has much white."""
    return sum(qemu.screenshot().convert("L").histogram()[240:]) > 50_000


def test_q_shows_a_code_that_holds_the_verdicts_and_names_the_machine(tmp_path):
    cpu = f"-smp 2 -cpu 'qemu32,model-id={LONGEST_NAME}'"
    with start(QUICK, hardware=f"{cpu} {faults.WITH_GDB_STUB}") as qemu:
        qemu.wait_for("selftest", 2)
        faults.scramble_rtc(qemu)
        qemu.press("r")
        report = qemu.wait_for("selftest", 4)
        qemu.press("q")
        qemu.run_for(0.5)
        lines = read_the_code(qemu, tmp_path).splitlines()
    machine = report.last("machine")
    assert lines[:3] == [f"timer18 {report.last('boot')['version']} FAIL", LONGEST_NAME,
                         "CPUs 2, VM TCGTCGTCGTCG, BIOS BOCHS BXPC"]
    for line, check in zip(lines[3:], report.all("check")[-len(CHECKS):]):
        whole = "{name} {result} {detail}".format(**check)
        assert line == (whole if check["name"] not in ("retrace", "display") else whole[:12])
    *figures, offset, rate = lines[3 + len(CHECKS):]
    assert figures == ["family {family}, model {model}, stepping {stepping}".format(**machine),
                       f"microcode {machine['microcode']:#x}, TSC not invariant",
                       "CPUID states no rate"]
    assert offset.endswith("s, no TSC_ADJUST") and rate.startswith("TSC 1000.00 MHz")


def test_with_no_key_the_code_takes_turns_with_the_verdict_on_a_framebuffer(tmp_path):
    iso = make_iso(tmp_path, f"{QUICK} seconds=1",
                   "set timeout=0; set default=framebuffer; set framebuffer_mode=800x600x32")
    with SteppedQemu(Machine(hardware=f"-cdrom {iso}")) as qemu:
        assert qemu.wait_for("done").last("display")["kind"] == "framebuffer"
        with qemu.steps_of(1):
            qemu.wait_until(lambda: shows_a_code(qemu), "the code")
            assert " PASS\n" in read_the_code(qemu, tmp_path)
            qemu.wait_until(lambda: not shows_a_code(qemu), "the verdict again")


def test_the_cpus_own_count_of_smis_is_reported():
    with start("screen=selftest soak=4", hardware="-cpu Nehalem,-hypervisor") as qemu:
        qemu.wait_for("second")
        raised = 0
        while not qemu.report().all("stalls"):
            qemu.monitor("o /b 0xb2 0")  # the chipset's port that raises an SMI
            raised += 1
            qemu.run_for(0.1)
        assert 0 < qemu.report().last("stalls")["smis"] <= raised


def check(tmp_path, *arguments):
    result = subprocess.run(["sh", ROOT / "tools/make/python.sh",
                             "-m", "tools.emulators.check", ELF,
                             tmp_path / "check.json", "--exact=5", *arguments],
                            cwd=ROOT, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


def test_make_check_prints_a_table_and_writes_json():
    output = make("check", f"BUILD={BUILD}", "-o", ELF, "EXACT=5", "OPTIONS=soak=0.5 end=reboot",
                  "HARDWARE=-smp 2").stdout
    result = json.loads((BUILD / "check.json").read_text())
    checks = [record for record in result["records"] if record["record"] == "check"]
    assert (result["format"], result["verdict"]) == (1, "pass")
    assert [check["name"] for check in checks] == CHECKS
    assert all(f"{check['name']:9}pass  {check['detail']}\n" in output for check in checks)


def test_a_pc_that_cannot_keep_time_fails_the_check(tmp_path):
    status, output = check(tmp_path, "--hardware=-machine q35,pit=off,hpet=off -cpu qemu32,-apic")
    assert status == 1 and "No tick source" in output
    assert json.loads((tmp_path / "check.json").read_text())["verdict"] == "fail"


def test_bad_arguments_leave_no_old_verdict(tmp_path):
    (tmp_path / "check.json").write_text("{}")
    status, output = check(tmp_path, "--hardware=-no-such-thing")
    assert status == 2 and "no-such-thing" in output
    assert not (tmp_path / "check.json").exists()


def test_a_part_that_was_asked_for_and_is_missing_fails_the_check(tmp_path):
    status, output = check(tmp_path, "--options=soak=0.5 hz=fast clock=hpet", "--exact=7",
                           "--hardware=-machine hpet=off")
    result = json.loads((tmp_path / "check.json").read_text())
    assert (status, result["verdict"]) == (2, "fail")
    assert "hz=fast" in result["reason"] and "clock=hpet" in result["reason"]
    assert f"FAIL ({result['reason']})" in output


def test_make_check_refuses_a_program(tmp_path):
    result = make("check", f"BUILD={tmp_path}", "APP=examples/demo2002.c", check=False)
    assert result.returncode and "your program replaces the demo" in result.stdout


def test_the_slowest_pc_passes(tmp_path):
    status, output = check(tmp_path, "--exact=10")
    assert status == 0, output
