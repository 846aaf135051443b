"""What a frame costs on a 1920x1080 framebuffer, against a full redraw."""

import shlex
from statistics import mean

from tools.bench.part import FOLDER, Figures, Part, Results, figure, make_iso, markdown
from tools.emulators.qemu import Machine, Qemu
from tools.records import Report

SHIFT = 2
WIDTH, HEIGHT = 1920, 1080


def measure() -> Figures:
    iso = make_iso(FOLDER / "frame_cost.elf", "redraw", "",
                   f"set default=framebuffer; set framebuffer_mode={WIDTH}x{HEIGHT}x32")
    with Qemu(Machine(shift=SHIFT, hardware=shlex.join(["-cdrom", str(iso.resolve())]))) as qemu:
        report = qemu.wait_for("second", 3)
    display = report.last("display")
    if (display["width"], display["height"]) != (WIDTH, HEIGHT):
        raise RuntimeError(f"GRUB did not set {WIDTH}x{HEIGHT}: {display}")
    two_seconds = report.text.split("\nsecond ")[1:3]  # the fade-in, before them, redraws it all
    shown = Report("\n".join([report.lines[0], *two_seconds, ""])).all("shown")
    return {kind: [record["cycles"] >> SHIFT for record in shown if record["kind"] == kind]
            for kind in ("changes", "full")}


def table(results: Results) -> str:
    changes, full = results["demo"]["changes"], mean(results["demo"]["full"])
    return markdown(["copy to the screen", "instructions", "share of a full redraw"], [
        ["a full redraw", figure(full), 1],
        *([name, figure(cost), f"1/{full / cost:.0f}"] for name, cost in [
            (f"the mean of {len(changes)} frames of the demo", mean(changes)),
            ("the dearest of them", max(changes))])])


REDRAW = Part(lambda _: {"demo": measure}, table)
