"""The table of machines. Each runs the demo and keeps time; docs/machines.md has the same table."""

import struct
from dataclasses import dataclass

import pytest

from tests.boot import peek
from tests.boot.firmware import BOCHS_DISPLAY, NO_MENU, assert_grub_had_no_error, booting, make_iso
from tests.boot.scene import assert_shows_demo, wait_for_text
from tests.boot.support import ELF, MAY_OMIT, ROOT, drift_ppm, true_seconds
from tools.emulators.bochs import run_bochs
from tools.emulators.qemu import SLOW_TICK_HZ, TRUE_RETRACE, Machine, run_to_end
from tools.emulators.stepped import SteppedQemu

LIMIT_PPM = 100
SECOND_NS = 10**9


@dataclass(frozen=True)
class PC:
    name: str
    boot: str = "-kernel"  # or "FIRMWARE, MEDIUM"
    hardware: str = ""
    video: str = TRUE_RETRACE
    rtc: str = Machine.rtc
    leftovers: tuple = ()  # GRUB commands that run just before the kernel
    tick: str = "pit"
    counter: str = "tsc"
    display: str = "vga"


HPET_LEGACY = "write_dword 0xfed00010 3"
LINT0_MASKED = "write_dword 0xfee00350 0x10700"
PICS_MASKED = "outb 0x21 0xff; outb 0xa1 0xff"
APIC_DISABLED = "write_dword 0xfee000f0 0xff"
APIC_PRIORITY = "write_dword 0xfee00080 0xf0"
X2APIC = "wrmsr 0x1b 0xfee00d00"
PM_TIMER_OFF = "outl 0xcf8 0x8000f844; outb 0xcfc 0"  # clears ACPI_EN in the q35's ISA bridge
ALL_LEFTOVERS = (HPET_LEGACY, LINT0_MASKED, PICS_MASKED, APIC_PRIORITY, APIC_DISABLED)
NO_PIT = "-machine q35,pit=off"
UEFI = {"video": BOCHS_DISPLAY, "display": "framebuffer"}
PLAIN_UEFI = PC("64-bit UEFI", "OVMF 64, USB", **UEFI)

MACHINES = [
    PC("BIOS", "SeaBIOS, USB"),
    PLAIN_UEFI,
    PC("32-bit UEFI", "OVMF 32, USB", **UEFI),
    PC("standard VGA", video="-vga std"),
    PC("Cirrus VGA", video="-vga cirrus"),
    PC("ISA PC", hardware="-machine isapc -cpu 486", counter="pit"),
    PC("486", hardware="-cpu 486", counter="hpet"),
    PC("Pentium", hardware="-cpu pentium"),
    PC("486 with 4 MiB", hardware="-cpu 486 -m 4 -machine acpi=off,hpet=off", counter="pit"),
    PC("4 MiB", "SeaBIOS, CD", "-m 4"),
    PC("four CPUs", hardware="-smp 4"),
    PC("Bochs", "Bochs, CD", video=""),
    PC("Bochs with x2APIC left on", "Bochs, CD", "model=tigerlake", video="", leftovers=(X2APIC,)),
    PC("no PIT", hardware=NO_PIT, tick="hpet"),
    PC("no HPET", hardware="-machine hpet=off"),
    PC("no ACPI", hardware="-machine acpi=off"),
    PC("no keyboard controller", hardware="-machine q35,i8042=off"),
    PC("no display", video="-vga none", display="none"),
    PC("no serial port", hardware="-serial none"),
    PC("midnight", rtc="2026-01-01T23:59:58"),
    PC("HPET in legacy mode", "SeaBIOS, CD", leftovers=(HPET_LEGACY,)),
    PC("LINT0 masked", "SeaBIOS, CD", leftovers=(LINT0_MASKED,)),
    PC("PICs masked", "SeaBIOS, CD", leftovers=(PICS_MASKED,)),
    PC("UEFI with 5 GiB and every leftover", "OVMF 64, USB", "-m 5G", leftovers=ALL_LEFTOVERS,
       **UEFI),
    PC("UEFI with ramfb, and no PIT or keyboard controller", "OVMF 64, CD",
       "-machine pit=off,i8042=off", "-vga none -device ramfb", tick="hpet", display="framebuffer"),
    PC("no PIT or HPET", hardware=f"{NO_PIT},hpet=off", tick="lapic"),
    PC("no PIT, HPET or ACPI", hardware="-machine pit=off,hpet=off,acpi=off", tick="lapic"),
    PC("no PIT or TSC", hardware=f"{NO_PIT} -cpu qemu32,-tsc", tick="hpet", counter="hpet"),
    PC("no PIT, HPET or TSC", hardware=f"{NO_PIT},hpet=off -cpu qemu32,-tsc", tick="lapic",
       counter="pmtimer"),
]


def each(wanted):
    return pytest.mark.parametrize("pc", filter(wanted, MACHINES), ids=lambda pc: pc.name)


def in_bochs(pc):
    return pc.boot.startswith("Bochs")


def is_mute(pc):
    return "-serial none" in pc.hardware


def kernel_that_stamps_records(folder):
    """QEMU executes rdtsc even where CPUID denies it. In this copy clock_tsc() does so, and the
    records carry the true time. The kernel still finds no TSC to keep time by."""
    image = bytearray(ELF.read_bytes())
    first_segment, = struct.unpack_from("<I", image, 28)  # e_phoff; the code comes first
    offset, address = struct.unpack_from("<II", image, first_segment + 4)
    at = peek.address_of("clock_tsc") - address + offset
    image[at:at + 3] = b"\x0f\x31\xc3"  # rdtsc; ret
    (folder / "stamping.elf").write_bytes(image)
    return folder / "stamping.elf"


def grub_script(pc):
    return "\n".join(["start_timer18 $options", *pc.leftovers, "boot"]) if pc.leftovers else NO_MENU


def build(pc, folder, options="screen=demo"):
    kernel = ELF if pc.counter == "tsc" else kernel_that_stamps_records(folder)
    if pc.boot == "-kernel":
        return Machine(kernel, options, video=pc.video, hardware=pc.hardware, rtc=pc.rtc)
    return booting(make_iso(folder, options, grub_script(pc), kernel), *pc.boot.split(", "),
                   pc.hardware, pc.video, rtc=pc.rtc)


def ppm(measured, true):
    return (measured / true - 1) * 1e6


def check_records(pc, report, tsc_hz=SECOND_NS):
    assert report.all("error") == []
    assert report.last("boot")["firmware"] == ("uefi" if "OVMF" in pc.boot else "bios")
    assert report.last("tick")["source"] == pc.tick
    assert report.last("display")["kind"] == pc.display
    assert (report.last("tsc")["hz"] > 0) == (pc.counter == "tsc")
    assert abs(drift_ppm(report, tsc_hz)) < LIMIT_PPM
    first, *later = report.all("second")
    for second in later:
        assert (second["screen"], second["counter"]) == ("demo", pc.counter)
        elapsed = true_seconds(first, second, tsc_hz)
        assert abs(second["clock"] - first["clock"] - elapsed * SLOW_TICK_HZ) < 1.02
    assert later[-1]["fps"] == pytest.approx(report.last("display")["refresh_hz"], rel=0.05)
    # The kernel makes up lost ticks, which would hide a source that runs slow.
    assert later[-1]["irqs"] - first["irqs"] == pytest.approx(
        elapsed * report.last("tick")["hz"], abs=2 + elapsed * 0.1 + MAY_OMIT[pc.tick])


def check_demo(pc, qemu):
    """The machine runs the demo for two seconds, keeps time, and ends at Esc."""
    qemu.wait_for("second")
    qemu.run_until_halted()
    first = peek.last_tick(qemu)
    report = qemu.wait_for("second", 3)
    qemu.run_until_halted()
    last = peek.last_tick(qemu)
    if pc.display != "none":
        assert_shows_demo(qemu.screenshot())
    if "i8042=off" not in pc.hardware:
        qemu.press("esc")
        assert qemu.wait_for("done").last("done")["status"] == "ok"

    check_records(pc, report)
    # Clock steps by 55 ms, so 100 ppm would take ten minutes to show. Its fraction shows it now.
    true_ns = (last.ns - first.ns) / (1 + drift_ppm(report) / 1e6)
    clock_ns = (last.slow_ticks - first.slow_ticks) / SLOW_TICK_HZ * SECOND_NS
    assert abs(ppm(clock_ns, true_ns)) < LIMIT_PPM
    if pc.rtc != Machine.rtc:
        assert report.all("second")[0]["day_ticks"] > report.last("second")["day_ticks"]


@each(lambda pc: not in_bochs(pc) and not is_mute(pc) and pc is not PLAIN_UEFI)
def test_machine_runs_the_demo_and_keeps_time(pc, tmp_path):
    with SteppedQemu(build(pc, tmp_path)) as qemu:
        check_demo(pc, qemu)


def test_uefi_starts_the_tour_by_itself_and_keeps_time(tmp_path):
    """The tour begins with the demo."""
    iso = make_iso(tmp_path, grub="set timeout=1")
    with SteppedQemu(booting(iso, *PLAIN_UEFI.boot.split(", "), video=PLAIN_UEFI.video)) as qemu:
        qemu.wait_for("boot")
        assert peek.text_at(qemu, peek.address_of("boot.command_line")) == "screen=tour"
        assert_grub_had_no_error(qemu)
        qemu.wait_for("second")
        wait_for_text(qemu, "tour running, self-test at end", left=4 + 8 * len("timer18: "))
        check_demo(PLAIN_UEFI, qemu)


def next_tick(qemu):
    """The next tick as the kernel notes it, and its true time to within 10 µs."""
    before = peek.last_tick(qemu)
    with qemu.steps_of(10e-6):
        qemu.wait_until(lambda: peek.last_tick(qemu) != before, "a tick", patience_s=0.01)
    true_ns = qemu.now_ns
    qemu.run_for(100e-6)  # The handler finishes.
    return peek.last_tick(qemu), true_ns


@each(is_mute)
def test_machine_with_no_report_keeps_time(pc, tmp_path):
    with SteppedQemu(build(pc, tmp_path)) as qemu:
        qemu.run_to(1.5)
        first, began_ns = next_tick(qemu)
        qemu.run_for(2)
        last, ended_ns = next_tick(qemu)
        true_ns = ended_ns - began_ns
        qemu.run_until_halted()
        assert peek.tick_source(qemu) == pc.tick
        assert_shows_demo(qemu.screenshot())
    assert abs(ppm(last.ns - first.ns, true_ns)) < LIMIT_PPM
    clock_ns = (last.slow_ticks - first.slow_ticks) / SLOW_TICK_HZ * SECOND_NS
    assert abs(ppm(clock_ns, true_ns)) < LIMIT_PPM


@each(in_bochs)
def test_bochs_keeps_time_and_misses_no_retrace(pc, tmp_path):
    ips = 20_000_000
    seconds = 2.5  # make bench runs 1,000 frames
    iso = make_iso(tmp_path, f"seconds={seconds}", grub_script(pc))
    report = run_bochs(iso, ips, cpu=pc.hardware)
    assert report.last("alarm")["source"] == "lapic"
    check_records(pc, report, ips)
    assert abs(ppm(report.last("tsc")["hz"], ips)) < 5
    assert report.last("display")["retrace"] == "real"
    summary = report.last("summary")
    assert summary["frames"] >= 69 * seconds and summary["missed"] == 0
    # These are the rates of Bochs 2.7 and 3.0. One miss would cost 0.07.
    assert any(summary["fps"] == pytest.approx(hz, abs=0.01) for hz in (70.00, 70.087))
    assert report.last("done")["status"] == "ok"


def test_tsc_rate_in_a_faster_bochs_is_within_5_ppm(tmp_path):
    ips = 66_666_667
    report = run_bochs(make_iso(tmp_path), ips, until="tsc")
    assert abs(ppm(report.last("tsc")["hz"], ips)) < 5


@pytest.mark.parametrize("pc, message", [
    (PC("no APIC", hardware=f"{NO_PIT},hpet=off -cpu qemu32,-apic"), "No tick source"),
    # The firmware needs some timer, so the last one goes only after it has done its work.
    (PC("no counter", "SeaBIOS, CD", f"{NO_PIT},hpet=off -cpu 486", leftovers=(PM_TIMER_OFF,)),
     "No timer counts"),
], ids=["no tick", "no counter"])
def test_machine_that_cannot_keep_time_stops_with_a_message(pc, message, tmp_path):
    report = run_to_end(build(pc, tmp_path))
    assert message in report.last("error")["message"]
    assert report.last("done")["status"] == "error"
    assert report.all("second") == []


def manual_row(pc):
    differences = [pc.hardware, pc.video * (pc.video != TRUE_RETRACE),
                   f"-rtc base={pc.rtc}" * (pc.rtc != Machine.rtc), *pc.leftovers]
    cells = [pc.name, pc.boot, ", ".join(f"`{text}`" for text in differences if text), pc.tick,
             pc.counter, pc.display]
    return f"| {' | '.join(cells)} |"


def test_the_manual_has_this_table():
    section = (ROOT / "docs/machines.md").read_text().split("## The machines\n")[1].split("\n#")[0]
    rows = [line for line in section.splitlines() if line.startswith("|")][2:]
    assert rows == [manual_row(pc) for pc in MACHINES]
