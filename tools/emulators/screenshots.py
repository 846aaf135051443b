"""Takes the manual's screenshots: each screen at a telling moment, on exact time."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from PIL import Image

from tools.emulators.qemu import Machine, Qemu
from tools.records import Report


def after_seconds(count: int) -> Callable[[Report], bool]:
    return lambda report: len(report.all("second")) > count


def race_is_decided(report: Report) -> bool:
    """Well into a lap, and not the first: that began before the frame rate was known."""
    return after_seconds(5)(report) and 170 <= report.last("frame")["x"] <= 200


def demo_is_uncluttered(report: Report) -> bool:
    """The sprite is in the open, and the first caption has come to dark ink on light paper."""
    return (after_seconds(7)(report) and report.last("frame")["n"] >= 515
            and 90 <= report.last("frame")["y"] <= 160)


def ticks_were_lost(report: Report) -> bool:
    return after_seconds(4)(report) and report.last("interrupts")["lost"] > 0


def checks_are_done(report: Report) -> bool:
    """A frame has been shown since the last result."""
    return "\nsecond " in report.text.partition("selftest state=finished")[2]


def code_is_shown(report: Report) -> bool:
    """With no key pressed, it follows the verdict after five seconds."""
    return report.text.partition("selftest state=finished")[2].count("\nsecond ") >= 6


def figures_are_shown(report: Report) -> bool:
    """They follow the verdict, the code, and the verdict again."""
    return report.text.partition("selftest state=finished")[2].count("\nsecond ") >= 16


@dataclass(frozen=True)
class Scene:
    options: str
    is_ready: Callable[[Report], bool]
    keys: tuple[str, ...] = ()
    hardware: str = ""


SCENES = {
    "demo": Scene("trace=frames", demo_is_uncluttered),
    "race": Scene("trace=frames delay=22", race_is_decided),
    "clocks": Scene("", after_seconds(5)),
    "calibration": Scene("hz=10000", after_seconds(0)),  # so that ticks disturb some samples
    "interrupts": Scene("", ticks_were_lost, keys=("h",)),
    "selftest": Scene("", checks_are_done, hardware="-smp 4"),
    "selftest-figures": Scene("", figures_are_shown, hardware="-smp 4"),
    "selftest-help": Scene("", checks_are_done, keys=("f1",)),
    "selftest-code": Scene("", code_is_shown, hardware="-smp 4"),
}


def take(kernel: Path, screen: str) -> Image.Image:
    scene = SCENES[screen]
    options = f"screen={screen.partition('-')[0]} {scene.options}"
    with Qemu(Machine(kernel, options, hardware=scene.hardware)) as qemu:
        def stop_if_ready() -> bool:
            qemu.qmp("stop")  # or the machine would run past the moment while we look
            ready = scene.is_ready(qemu.report())
            if not ready:
                qemu.qmp("cont")
            return ready

        qemu.wait_for("second")
        qemu.press(*scene.keys)
        qemu.wait_until(stop_if_ready, f"the moment to picture screen={screen}")
        return qemu.screenshot()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=SCENES, action="append", help="just this screen")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for screen in arguments.only or SCENES:
        path = arguments.folder / f"{screen}.png"
        take(arguments.kernel, screen).quantize().save(path, optimize=True)
        print(path)


if __name__ == "__main__":
    main()
