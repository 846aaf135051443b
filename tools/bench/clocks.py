"""The clocks: what a read costs, and whether they keep time for an hour, a minute and a pause."""

import signal
import time
from functools import partial

from tools.bench import host
from tools.bench.part import ELF, Figures, Jobs, Part, Results, figure, markdown, run_long
from tools.emulators.qemu import EXACT_TSC_HZ, SLOW_TICK_HZ, Machine, Qemu
from tools.records import Report

SHIFT = 5
HOUR_SHIFT = 6  # polling the retrace is what takes the host its time, and a slower CPU polls less
PAUSE_S = 1
COUNTERS = ("tsc", "hpet", "pmtimer", "pit")


def survey(shift: int | None) -> Figures:
    report = run_long(Machine(ELF, "screen=clocks seconds=3", shift=shift))
    report.last("clock")  # complains if there is none
    return {record["name"]: record for record in report.all("clock")}


def reads_table(results: Results) -> str:
    exact, real = results["exact time"], results["real time"]
    exact_base, real_base = exact["clock"]["read_ns"], real["clock"]["read_ns"]
    return markdown(
        ["clock", "rate, Hz", "resolution, ns", "a read, instructions", "over `Clock`'s",
         "a read in real time, ns", "over `Clock`'s"],
        ([f"`{name}`", *map(figure, [
            clock["hz"], clock["resolution_ns"], clock["read_ns"] / 2**SHIFT,
            clock["read_ns"] / exact_base, real[name]["read_ns"],
            real[name]["read_ns"] / real_base if real_base else None])]
         for name, clock in exact.items()))


def judge(report: Report, tsc_hz: float) -> Figures:
    """Every `second` record against the true time since the first."""
    first, *later = report.all("second")
    last = later[-1]
    true_s = [(record["tsc"] - first["tsc"]) / tsc_hz for record in later]
    ticks_off = [record["clock"] - first["clock"] - seconds * SLOW_TICK_HZ
                 for record, seconds in zip(later, true_s)]
    lost = last["lost"] - first["lost"]
    return {"seconds": true_s[-1], "counter": last["counter"], "ticks_off": ticks_off[-1],
            "worst_ticks_off": max(abs(off) for off in ticks_off),
            "us_off": (last["t_ns"] - first["t_ns"]) / 1e3 - true_s[-1] * 1e6,
            "lost": lost, "lost_pct": 100 * lost / (lost + last["irqs"] - first["irqs"]),
            "summary": report.last("summary")}


def keep_time(options: str, shift: int | None) -> Figures:
    tsc_hz = host.tsc_hz() if shift is None else EXACT_TSC_HZ
    return judge(run_long(Machine(ELF, options, shift=shift)), tsc_hz)


def time_rows(run: Figures) -> list[list[str]]:
    return [["true time", f"{run['seconds']:,.1f} s"],
            ["`Clock` against it, at the end", f"{run['ticks_off']:+.2f} ticks"],
            ["`Clock` against it, in the worst second", f"{run['worst_ticks_off']:.2f} ticks"],
            [f"the nanosecond clock (`{run['counter']}`) against it",
             f"{figure(run['us_off'])} µs, or {figure(run['us_off'] / run['seconds'])} ppm"],
            ["ticks lost and made up", f"{run['lost']:,}, or {run['lost_pct']:.1f}%"]]


def hour_table(results: Results) -> str:
    summary = results["demo"]["summary"]
    return markdown(["what", "measured"], [
        *time_rows(results["demo"]),
        ["missed retraces", f"{summary['missed']} in {summary['frames']:,} frames"]])


def pause(counter: str) -> Figures:
    tsc_hz = host.tsc_hz()
    with Qemu(Machine(ELF, f"clock={counter} seconds={PAUSE_S + 1.2}", shift=None)) as qemu:
        qemu.wait_for("second")
        qemu.process.send_signal(signal.SIGSTOP)
        time.sleep(PAUSE_S)
        qemu.process.send_signal(signal.SIGCONT)
        report = qemu.wait_for("done")
    return {**judge(report, tsc_hz), "status": report.last("done")["status"]}


def pause_table(results: Results) -> str:
    return markdown(
        ["`clock=`", "nanosecond clock off by, µs", "`Clock` off by, ticks", "ticks made up",
         "the run ended"],
        ([f"`{name}`", figure(run["us_off"]), f"{run['ticks_off']:+.2f}", f"{run['lost']:,}",
          run["status"]] for name, run in results.items()))


def read_jobs(_: bool) -> Jobs:
    return {"exact time": partial(survey, SHIFT), "real time": partial(survey, None)}


def hour_jobs(quick: bool) -> Jobs:
    return {"demo": partial(keep_time, f"seconds={30.1 if quick else 3600.1}", HOUR_SHIFT)}


def minute_jobs(quick: bool) -> Jobs:
    return {"demo": partial(keep_time, f"hz=10000 seconds={3.1 if quick else 60.1}", None)}


def pause_jobs(_: bool) -> Jobs:
    return {counter: partial(pause, counter) for counter in COUNTERS}


READS = Part(read_jobs, reads_table, real_time=True)
HOUR = Part(hour_jobs, hour_table)
MINUTE = Part(minute_jobs, lambda runs: markdown(["what", "measured"], time_rows(runs["demo"])),
              real_time=True)
PAUSE = Part(pause_jobs, pause_table, real_time=True)
