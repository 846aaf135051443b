"""The image, its menu, and `make iso`."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.boot import peek
from tests.boot.firmware import MAKE_ISO, NO_MENU, booting, make_iso, wait_for_menu
from tests.boot.scene import assert_shows_demo
from tests.boot.support import ELF, ROOT, make, precompiled, text_screen
from tools.emulators.qemu import Machine, Qemu
from tools.emulators.stepped import SteppedQemu

SCREENS = ["demo", "race", "clocks", "calibration", "interrupts", "selftest", "tour"]
LONGEST_OPTIONS = 1004
START_HPET = "write_dword 0xfed00010 1"
SPRITE = ROOT / "demo/art/sprite.bmp"


def command_line(iso):
    with SteppedQemu(booting(iso, shift=7)) as qemu:
        qemu.wait_for("boot")
        return peek.text_at(qemu, peek.address_of("boot.command_line"))


def file_in(iso, path):
    """The file's bytes, or None."""
    copy = iso.with_name("extracted")
    copy.unlink(missing_ok=True)
    subprocess.run(["xorriso", "-osirrox", "on", "-indev", iso, "-extract", path, copy],
                   capture_output=True)
    return copy.read_bytes() if copy.exists() else None


def test_the_menu_waits_5_s(tmp_path):
    """The HPET runs from just before GRUB draws the menu until it starts the first entry."""
    stop = "write_dword 0xfed00010 0; echo Stopped; while [ 1 = 1 ]; do set n=1; done"
    grub = f"function start_timer18 {{ {stop}; }}; {START_HPET}"
    with SteppedQemu(booting(make_iso(tmp_path, grub=grub), shift=8)) as qemu:
        with qemu.steps_of(0.2):
            qemu.wait_until(lambda: "Stopped" in text_screen(qemu), "the first entry")
        assert 5e9 < peek.hpet_ns(qemu) < 6e9


@pytest.mark.parametrize("medium", ["CD", "USB"])
def test_mode_13h_is_up_within_1_s_of_the_menus_end(medium, tmp_path):
    """The script's last command starts the HPET from 0. The host chooses when the disk answers.
    QEMU's "stop" waits for the disk, so here each answer comes within one short step."""
    def has_booted():
        with qemu.awake():
            qemu.qmp("stop")
            qemu.qmp("cont")
        return qemu.report().text

    iso = make_iso(tmp_path, grub=f"{NO_MENU}; {START_HPET}")
    with SteppedQemu(booting(iso, medium=medium)) as qemu:
        with qemu.steps_of(0.05):
            qemu.wait_until(lambda: peek.hpet_ns(qemu) > 0, "the menu's end")
        with qemu.steps_of(0.005):
            qemu.wait_until(has_booted, "the kernel")
        report = qemu.wait_for("second")
        qemu.run_until_halted()
        kernel_began_ns = peek.hpet_ns(qemu) - peek.last_tick(qemu).ns
        assert kernel_began_ns + report.last("ready")["t_ns"] < 1e9
        assert_shows_demo(qemu.screenshot())
    assert report.last("display")["kind"] == "vga"
    assert report.last("boot")["multiboot"] == 2


@pytest.mark.parametrize("screen", SCREENS)
def test_menu_entry_passes_the_options_and_has_the_last_word_on_the_screen(screen, tmp_path):
    entry = screen if screen in ("selftest", "tour") else f"screens>{screen}"
    iso = make_iso(tmp_path, "hz=100 screen=race", f"{NO_MENU}; set default='{entry}'")
    assert command_line(iso) == f"hz=100 screen=race screen={screen}"


@pytest.mark.parametrize("options, line", [
    ("usb=on", "screen=demo usb=on usb=off"),
    ("x" * LONGEST_OPTIONS, "x" * LONGEST_OPTIONS + " usb=off")], ids=["short", "longest"])
def test_menu_entry_turns_usb_off(options, line, tmp_path):
    assert command_line(make_iso(tmp_path, options, f"{NO_MENU}; set default=usb-off")) == line


def test_the_self_test_is_second_and_the_single_screens_are_in_a_submenu(tmp_path):
    def entries():
        return re.findall(r"│[ *](\w+)", text_screen(qemu))

    with SteppedQemu(booting(make_iso(tmp_path, grub="set timeout=-1"), shift=8)) as qemu:
        wait_for_menu(qemu)
        assert entries() == ["Start", "Self", "Tour", "Single", "Self", "Start", "Start"]
        qemu.press("down", "down", "down", "ret")
        with qemu.steps_of(0.05):
            qemu.wait_until(lambda: "Interrupts" in entries(), "the submenu")
        assert entries() == ["Sprite", "Race", "Clocks", "TSC", "Interrupts"]


def test_a_programs_menu_has_its_name_and_none_of_the_screens(tmp_path):
    iso = make_iso(tmp_path, "hz=100", grub="set timeout=-1", program="my/a'; reboot; '$root {.c")
    with SteppedQemu(booting(iso, shift=7)) as qemu:
        wait_for_menu(qemu)
        entries = re.findall(r"│[ *](\S.*?) *│", text_screen(qemu))
        qemu.press("ret")
        qemu.wait_for("boot")
        assert peek.text_at(qemu, peek.address_of("boot.command_line")) == "hz=100"
    assert [entry.split(" (")[0] for entry in entries] == [
        "Start a ; reboot;  $root {", "Start with usb=off", "Start on a framebuffer"]


def test_screen_in_the_options_wins_in_the_default_entry(tmp_path):
    with SteppedQemu(booting(make_iso(tmp_path, "screen=race"))) as qemu:
        assert qemu.wait_for("second").last("second")["screen"] == "race"


def test_hostile_options_stay_text(tmp_path):
    options = "a'; reboot; 'b\n}\n\"$root\" ${prefix} `x` \\ #c * {é} --quirk-bad-kludge\r\thz=50\\"
    assert command_line(make_iso(tmp_path, options)).split() == [
        "screen=demo", "a", ";", "reboot;", "b", "}", "$root", "${prefix}", "`x`", "#c", "*", "{é}",
        "--quirk-bad-kludge", "hz=50"]


def test_the_longest_options_fit_the_longest_entry(tmp_path):
    options = "delay=" + "0" * (LONGEST_OPTIONS - len("delay="))
    iso = make_iso(tmp_path, options, f"{NO_MENU}; set default='screens>calibration'")
    with SteppedQemu(booting(iso)) as qemu:
        assert qemu.wait_for("display").all("error") == []
        assert len(peek.text_at(qemu, peek.address_of("boot.command_line"))) == 1023


@pytest.mark.parametrize("options", ["x" * (LONGEST_OPTIONS + 1), "я" * 600], ids=["ascii", "utf8"])
def test_longer_options_are_refused_before_anything_is_built(options, tmp_path):
    result = make("iso", f"BUILD={tmp_path}", f"OPTIONS={options}", check=False)
    assert result.returncode != 0 and "1023" in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_the_sprite_is_the_module_and_is_never_unpacked(tmp_path):
    packed = tmp_path / "sprite.bmp"
    packed.write_bytes(subprocess.check_output(["gzip", "-c", SPRITE]))
    with SteppedQemu(booting(make_iso(tmp_path, sprite=packed), shift=7)) as qemu:
        qemu.wait_for("boot")
        module = qemu.read_memory(peek.number(qemu, "boot.module_address"),
                                  peek.number(qemu, "boot.module_size"))
    assert module == packed.read_bytes()


def test_make_iso_follows_its_variables(tmp_path):
    build = tmp_path / "build"
    precompiled(build)
    iso = build / "timer18.iso"

    def repacks(*variables):
        return "pack " in make("iso", f"BUILD={build}", *variables).stdout

    assert repacks()
    assert iso.stat().st_size <= 8 * 2**20
    assert not repacks()

    marker = tmp_path / "ran"
    options = f"$(shell touch {marker}) `touch {marker}`; touch {marker}"
    assert repacks(f"OPTIONS={options}")
    assert options.encode() in file_in(iso, "/boot/grub/grub.cfg") and not marker.exists()

    assert repacks(f"SPRITE={SPRITE}")
    assert file_in(iso, "/boot/sprite.bmp") == (build / "sprite.bmp").read_bytes()
    assert repacks()
    assert file_in(iso, "/boot/sprite.bmp") is None

    app = tmp_path / "app.c"
    app.write_text("int app_main(void);\nint app_main(void) { return 0; }\n")
    demo = file_in(iso, "/boot/timer18.elf")
    assert repacks(f"APP={app}")
    assert file_in(iso, "/boot/timer18.elf") not in (demo, None)
    assert b"Self-test" not in file_in(iso, "/boot/grub/grub.cfg")


@pytest.mark.parametrize("target, package", [
    ("i386-pc", "grub-pc-bin"), ("x86_64-efi", "grub-efi-amd64-bin"),
    ("i386-efi", "grub-efi-ia32-bin")])
def test_missing_grub_target_names_its_package(target, package, tmp_path):
    """In a copy of the tools that looks for this one target in an empty folder."""
    tools = Path(shutil.copytree(MAKE_ISO.parent, tmp_path / "tools"))
    table = tools / "setup/packages.txt"
    table.write_text(re.sub(rf"\S+/{target}/", f"{tmp_path}/", table.read_text()))
    result = subprocess.run(["bash", tools / MAKE_ISO.name, ELF, tmp_path / "timer18.iso"],
                            text=True, capture_output=True)
    assert result.returncode != 0 and f"packages: {package}\n" in result.stderr
    assert not (tmp_path / "timer18.iso").exists()


def test_grubs_tools_may_be_named_as_on_fedora(tmp_path):
    path = tmp_path / "bin"
    path.mkdir()
    for folder in filter(os.path.isdir, os.get_exec_path()):
        for tool in Path(folder).iterdir():
            link = path / re.sub("^grub-", "grub2-", tool.name)
            if not link.is_symlink():
                link.symlink_to(tool.absolute())
    subprocess.run(["bash", MAKE_ISO, ELF, tmp_path / "timer18.iso"], cwd=ROOT, check=True,
                   env={**os.environ, "PATH": str(path)})
    assert file_in(tmp_path / "timer18.iso", "/efi/boot/bootx64.efi").startswith(b"MZ")


def test_only_an_earlier_image_is_overwritten_and_only_by_a_whole_one(tmp_path):
    def fails(kernel, iso):
        return subprocess.run(["bash", MAKE_ISO, kernel, iso], cwd=ROOT,
                              capture_output=True).returncode

    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    image = make_iso(tmp_path).read_bytes()
    assert fails(ELF, notes) and fails(ELF, tmp_path) and fails(notes, tmp_path / "timer18.iso")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "notes.txt": b"mine", "timer18.iso": image}


def test_wrong_multiboot_magic_gets_a_message():
    """The machine waits for gdb, and gdb acts at a breakpoint. So it needs no steps."""
    with Qemu(Machine(ELF, hardware="-S -gdb unix:gdb.sock,server=on,wait=off")) as qemu:
        commands = ["target remote gdb.sock", "thbreak _start", "continue",
                    "set $eax = 0x12345678", "detach"]
        subprocess.run(["gdb", "-nx", "-batch", ELF, *(f"-ex={line}" for line in commands)],
                       cwd=qemu.folder, check=True, capture_output=True)
        report = qemu.wait_for("second")
    assert "multiboot magic 12345678" in report.last("error")["message"]


def test_the_kernel_has_no_instruction_that_a_486_would_trip_over():
    """QEMU's old CPUs execute some of these, so booting proves nothing. The newer instructions that
    the kernel does use (rdtsc, cpuid, rdmsr) stand behind a check."""
    objdump = os.environ.get("CROSS_COMPILE", "i686-linux-gnu-") + "objdump"
    listing = subprocess.check_output([objdump, "-d", "--no-show-raw-insn", ELF], cwd=ROOT,
                                      text=True)
    code = listing[listing.index("<_start>:"):]
    assert "rdtsc" in code
    assert re.findall(r"\t(?:lock )?(f?cmov\w*|fu?comip?|fisttp\w*|nop[lw]|endbr32|cmpxchg8b)\b"
                      r"|(%x?mm\d)", code) == []


@pytest.mark.parametrize("options, added", [("hz=100", "screen=selftest cpus=off"),
                                            ("x" * 999, "cpus=off")], ids=["short", "long"])
def test_menu_entry_leaves_the_other_cpus_alone(options, added, tmp_path):
    iso = make_iso(tmp_path, options, f"{NO_MENU}; set default=cpus-off")
    assert command_line(iso) == f"{options} {added}"
