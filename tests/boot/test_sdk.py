"""The SDK's archive, unpacked far from the checkout, and the C library that it can link."""

import calendar
import math
import re
import shutil
import subprocess

import pytest
from PIL import Image

from tests.boot.firmware import booting, make_iso, run_past_menu
from tests.boot.support import BUILD, ROOT, make, precompiled, run, start
from tools.records import Report

WITH_NEWLIB = ROOT / "tests/boot/programs/with_newlib.c"
A_486 = "-cpu 486 -m 8"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    make("sdk", precompiled(folder))
    return next(folder.glob("timer18-sdk-*.tar.gz"))


def unpack(archive, folder):
    folder.mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    for script in folder.glob("*/tools/**/*.*"):
        script.chmod(0o644)  # as after a ZIP download, which may lose the run bits
    return next(folder.iterdir())


@pytest.fixture
def sdk(archive, tmp_path):
    return unpack(archive, tmp_path / "my games")


def test_run_and_debug_take_the_variables_of_the_checkout(sdk):
    as_unpacked = set(sdk.rglob("*"))
    Image.new("RGB", (9, 4), "red").save(sdk.parent / "cat.png")
    report = Report(make("run", "APP=examples/demo2002.c", "SPRITE=../cat.png", "EXACT=7",
                         "HARDWARE=-vga std", "OPTIONS=seconds=0.1", cwd=sdk).stdout)
    assert report.last("sprite") == {"width": 9, "height": 4}
    assert report.last("tsc")["hz"] == pytest.approx(1e9, rel=1e-4)
    assert report.last("display")["retrace"] == "fake"

    session = make("debug", input="break app_main\ncontinue\nkill\nquit\n", cwd=sdk).stdout
    assert re.search(r"app_main \(\) at \S*game\.c:\d+\n\d+\t", session), session
    make("clean", cwd=sdk)
    assert set(sdk.rglob("*")) == as_unpacked


def test_a_large_bmp_is_read_by_the_kernels_own_decoder(sdk):
    """The SDK holds that decoder's source, for the host's compiler."""
    Image.new("RGB", (320, 200), "red").save(sdk / "sky.bmp")
    output = make("build/sprite.bmp", "SPRITE=sky.bmp", cwd=sdk).stdout
    assert len(output.splitlines()) == 1 and "256x160" in output, output


def test_qemu_flags_replace_the_usual_arguments(sdk):
    output = make("run", "OPTIONS=seconds=0.1 end=reboot", cwd=sdk, stdin=subprocess.DEVNULL,
                  env={"QEMU_FLAGS": "-display none -serial stdio -no-reboot -icount 7,sleep=off"})
    assert Report(output.stdout).last("done")["status"] == "ok"


def test_a_folders_image_boots_from_usb_and_has_the_checkouts_uefi_loaders(sdk, tmp_path):
    """test_stick.py boots a program's image from the checkout by UEFI."""
    loaders = ("bootia32.efi", "bootx64.efi")  # GRUB 2.12 puts the time into its loader for Macs.

    def files(iso):
        folder = iso.with_name("unpacked")
        folder.mkdir()
        subprocess.run(["bsdtar", "-xf", iso, "-C", folder], check=True)
        return {str(path.relative_to(folder)): path.name in loaders and path.read_bytes()
                for path in folder.rglob("*") if path.suffix != ".uuid"}

    made = make("iso", "APP=examples/bricks", "OPTIONS=seconds=0.5", cwd=sdk)
    assert "warning" not in made.stdout
    report = run_past_menu(booting(sdk / "build/timer18.iso", medium="USB"))
    assert report.last("summary")["frames"] > 5 and report.last("done")["status"] == "ok"
    assert files(sdk / "build/timer18.iso") == files(make_iso(tmp_path))


def test_an_unknown_c_library_is_refused(sdk):
    result = make("LIBC=glibc", cwd=sdk, check=False)
    assert result.returncode != 0 and "the only choice is LIBC=newlib" in result.stdout


def make_with_newlib(sdk, source):
    """Spares a second build of newlib by copying that of `make test`. The glue is compiled anew."""
    shutil.copytree(BUILD / "newlib", sdk / "build/newlib", ignore=shutil.ignore_patterns("*.o"))
    return make("LIBC=newlib", f"APP={source}", "--assume-old=build/newlib/libc.a", cwd=sdk).stdout


@pytest.fixture(scope="module")
def with_newlib(archive, tmp_path_factory):
    sdk = unpack(archive, tmp_path_factory.mktemp("newlib") / "sdk")
    assert "warning" not in make_with_newlib(sdk, WITH_NEWLIB)
    return sdk / "build/timer18.elf"


def printed(report, stream):
    """The lines, put together from their pieces."""
    return "".join(str(record["text"]) + "\n" * ("more" not in record)
                   for record in report.all("print") if record["stream"] == stream).split("\n")[:-1]


def test_newlib_on_a_486(with_newlib):
    with start(kernel=with_newlib, hardware=A_486) as qemu:
        report = qemu.wait_for("done")
        for runs in 2, 3:
            qemu.press("ret")
            later = qemu.wait_for("done", runs)

    heap = report.last("heap")
    assert 4 * 2**20 < heap["bytes"] < 7 * 2**20 and heap["enomem"] and heap["again"]
    assert report.last("calloc") == {"null": 1, "enomem": 1}
    assert report.last("formatted")["text"] == (
        f"-3 {2**30 - 1} {2**32 - 1} {-2**63} 4 1.235e+03 2.5 0.001")
    assert report.last("random") == {"repeats": 1, "varies": 1}
    assert report.last("files") == {"opened": 0, "enoent": 1, "erofs": 1, "removed": 0, "eof": 1}
    first, second = report.all("time")
    assert second["seconds"] - first["seconds"] == 2
    assert first["clock_ms"] < 5 and second["clock_ms"] == pytest.approx(2000, abs=10)

    lines, x = printed(report, "stdout"), 0.7
    assert [float(word) for line in lines[1:4] for word in line.split()] == pytest.approx([
        math.tan(x), math.exp(x), math.log(x), x**2.5, math.asin(x), math.gamma(x),
        math.sin(x * 1e22), math.fmod(10, x), -1, 2, x**(1 / 3), math.hypot(x, 3)], rel=1e-14)
    assert lines[4:] == ["", "done status=error", 'say "x=1"\r', "goodbye with no newline"]
    assert printed(report, "stderr") == ["ё€" * 200]

    # The second run calls exit, and the third fails an assert.
    assert [done["status"] for done in later.all("done")] == ["ok", "ok", "error"]
    assert printed(later, "stdout")[len(lines):] == ["run 2", "run 3"]
    assert '"runs != 3" failed' in printed(later, "stderr")[-1]


def test_a_handler_may_end_the_program(sdk):
    """Each run ends in another way, and must leave the kernel fit for the next run."""
    assert "warning" not in make_with_newlib(sdk, ROOT / "tests/boot/programs/exit_in_handler.c")
    for hardware in "", A_486:
        with start(kernel=sdk / "build/timer18.elf", hardware=hardware, shift=7) as qemu:
            for runs in range(1, 10):
                qemu.wait_for("waiting", runs)
                qemu.press("a")
                report = qemu.wait_for("done", runs)
                qemu.press("ret")
        assert [done["status"] for done in report.all("done")] == ["ok", "error", "error"] * 3
        assert report.all("error") == []
        assert printed(report, "stdout") == ["cleaned up"] * 3
        assert ["way != ASSERT" in line for line in printed(report, "stderr")] == [True] * 3
        assert [(one["ticks"] >= 19, one["sum"]) for one in report.all("waiting")] == (
            [(True, 36)] * 9)


@pytest.mark.parametrize("date", [(1999, 12, 31), (2028, 2, 29), (2028, 3, 1), (2041, 1, 1)])
def test_time_is_the_rtcs(with_newlib, date):
    with start(kernel=with_newlib, rtc="%d-%02d-%02dT23:30:00" % date, shift=7) as qemu:
        seconds = qemu.wait_for("time").all("time")[0]["seconds"]
    assert 0 <= seconds - calendar.timegm((*date, 23, 30, 0)) <= 2


def test_every_function_of_c99s_math_h_links(sdk):
    names = """acos asin atan atan2 cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1
        frexp ilogb ldexp log log10 log1p log2 logb modf scalbn scalbln cbrt fabs hypot pow sqrt erf
        erfc lgamma tgamma ceil floor nearbyint rint lrint llrint round lround llround trunc fmod
        remainder remquo copysign nan nextafter fdim fmax fmin fma""".split()
    (sdk / "all.c").write_text(
        "#include <math.h>\nvoid *volatile all[] = {" + "".join(f"{n}, {n}f, " for n in names)
        + "};\nint app_main(void) { return !all[0]; }\n")
    make_with_newlib(sdk, "all.c")
    assert run("", sdk / "build/timer18.elf", hardware=A_486).last("done")["status"] == "ok"
