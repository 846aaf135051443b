"""The TSC's calibration: timer18, the two-point baseline and Linux, on the same machines."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Iterable

from tools.bench import host, linux
from tools.bench.part import FOLDER, Figures, Jobs, Part, Results, figure, markdown, ppm_off
from tools.emulators.qemu import EXACT_TSC_HZ, Machine, Qemu

BOOTS = 20
REFINED_BOOTS = 5  # Linux needs three times as long to reach its second figure
LINUX_REFINE_MS = 1000  # by its design; not measured
TIMER18, TWO_POINT, LINUX, LINUX_REFINED = METHODS = (
    "timer18", "two points", "Linux, first figure", "Linux, refined")


@dataclass(frozen=True)
class Attempt:
    error_ppm: float
    took_ms: float | None  # None where it cannot be seen


def boot_both(shift: int | None, hardware: str, refine: bool, busy: bool = False) -> Figures:
    true_hz = host.tsc_hz() if shift is None else EXACT_TSC_HZ
    machine = Machine(FOLDER / "two_point.elf", shift=shift, video="-vga none", hardware=hardware,
                      program="qemu-system-x86_64")
    with host.every_core_busy() if busy else nullcontext():
        with Qemu(machine) as qemu:
            report = qemu.wait_for("done")
        return {"true_hz": true_hz, "timer18": report.last("tsc"),
                "two_point": report.last("two_point"), "linux": linux.calibrate(machine, refine)}


def attempts(boots: Iterable[Figures], method: str) -> list[Attempt]:
    """One for each boot in which the method gave a figure."""
    found = []
    for boot in boots:
        hz, took_ms = {
            TIMER18: (boot["timer18"]["hz"], boot["timer18"]["took_us"] / 1000),
            TWO_POINT: (boot["two_point"]["hz"], boot["two_point"]["took_us"] / 1000),
            LINUX: (boot["linux"]["hz"], boot["linux"]["took_ms"]),
            LINUX_REFINED: (boot["linux"]["refined_hz"], LINUX_REFINE_MS),
        }[method]
        if hz:
            found.append(Attempt(abs(ppm_off(hz, boot["true_hz"])), took_ms))
    return found


def bound_holds(boot: Figures) -> bool:
    result = boot["timer18"]
    return bool(abs(ppm_off(result["hz"], boot["true_hz"])) <= result["error_ppm"])


def footnote(boots: list[Figures]) -> str:
    return (f"timer18's bound held in {sum(map(bound_holds, boots))} of {len(boots)} boots "
            f"(median bound {figure(median(b['timer18']['error_ppm'] for b in boots))} ppm). "
            f"The quick method of Linux {boots[0]['linux']['version']} gave up in "
            f"{sum(not boot['linux']['quick'] for boot in boots)}.")


def exact_jobs(quick: bool) -> Jobs:
    linux.fetch()
    jobs: Jobs = {f"shift {shift}": partial(boot_both, shift, "", True)
                  for shift in ([5] if quick else range(6))}
    jobs["shift 5, no PIT"] = partial(boot_both, 5, "-machine q35,pit=off", True)
    jobs["shift 5, no PIT or HPET"] = partial(boot_both, 5, "-machine q35,pit=off,hpet=off", True)
    return jobs


def exact_table(results: Results) -> str:
    def cell(boot: Figures, method: str) -> str:
        for attempt in attempts([boot], method):
            time = f" in {figure(attempt.took_ms)} ms" if attempt.took_ms else ""
            return f"{figure(attempt.error_ppm)} ppm{time}"
        return "no figure"

    rows = [[name, cell(boot, TIMER18), f"{figure(boot['timer18']['error_ppm'])} ppm",
             *(cell(boot, method) for method in METHODS[1:])] for name, boot in results.items()]
    return (markdown(["machine", TIMER18, "its bound", *METHODS[1:]], rows)
            + "\n\n" + footnote(list(results.values())))


def on_slow_ports() -> Figures:
    with Qemu(Machine(FOLDER / "slow_ports.elf")) as qemu:
        return dict(qemu.wait_for("tsc").last("tsc"))


def slow_ports_text(results: Results) -> str:
    result = results["shift 5"]
    return (f"At shift 5 with ports of 1 µs, timer18 is "
            f"{figure(abs(ppm_off(result['hz'], EXACT_TSC_HZ)))} ppm off after "
            f"{figure(result['took_us'] / 1000)} ms, with a bound of "
            f"{figure(result['error_ppm'])} ppm.")


def real_jobs(quick: bool) -> Jobs:
    linux.fetch()
    boots, refined = (2, 1) if quick else (BOOTS, REFINED_BOOTS)
    return {f"{load} {boot + 1}": partial(boot_both, None, "", boot < refined, load == "busy")
            for load in ("idle", "busy") for boot in range(boots)}


def boots_under(load: str, results: Results) -> list[Figures]:
    return [boot for name, boot in results.items() if name.startswith(load)]


def real_table(results: Results) -> str:
    rows, notes = [], []
    for load in ("idle", "busy"):
        boots = boots_under(load, results)
        ours = median(attempt.error_ppm for attempt in attempts(boots, TIMER18))
        for method in METHODS:
            found = attempts(boots, method)
            tried = sum(method != LINUX_REFINED or boot["linux"]["refine"] for boot in boots)
            errors = [attempt.error_ppm for attempt in found]
            times = [attempt.took_ms for attempt in found if attempt.took_ms]
            rows.append([load, method, f"{len(found)} of {tried}", *map(figure, [
                median(errors) if errors else None, max(errors, default=None),
                median(errors) / ours if errors and ours else None,
                median(times) if times else None, max(times, default=None)])])
        notes.append(f"{load.capitalize()}: {footnote(boots)}")
    return "\n\n".join([markdown(
        ["host", "method", "boots with a figure", "median error, ppm", "worst, ppm",
         "median over timer18's", "median time, ms", "longest, ms"], rows), *notes])


EXACT = Part(exact_jobs, exact_table)
SLOW_PORTS = Part(lambda _: {"shift 5": on_slow_ports}, slow_ports_text)
REAL = Part(real_jobs, real_table, real_time=True)
