"""Frame pacing and motion, judged by the emulator's TSC in the `frame` records."""

from functools import partial
from statistics import linear_regression, median

from tools.bench.idle import halted_pct
from tools.bench.part import (ELF, FOLDER, Figures, Jobs, Part, Results, figure, make_iso, markdown,
                              ppm_off, run_long)
from tools.emulators.bochs import run_bochs
from tools.emulators.qemu import EXACT_TSC_HZ, Machine
from tools.records import Record, Report

STRATEGIES = ("adaptive", "retrace", "fixed", "free")
MOTIONS = ("smooth", "classic")
WORK_MS = (2, 6, 10, 12, 14, 16, 18, 22, 26, 28, 32, 40)
DELAYS_MS = (2, 8, 12, 16, 19, 22, 27, 34, 40, 50, 70, 100)
SPEED_PX_S = 70
FIXED_FPS = 60
HALTED_HZ = (18.2, 1000)
BOCHS_IPS = 30_000_000  # about the speed of shift 5
CANVAS_WIDTH = 320
FIRST_WINDOW_S = 1.2  # until GetFPS has a figure, classic motion is only guessing


def unfold(positions: list[int], limit: int) -> list[int]:
    """The distances travelled by a sprite that bounces between 0 and `limit`."""
    distances = [positions[0]]
    for x in positions[1:]:
        last = distances[-1]
        distances.append(last + min((x - last) % (2 * limit), (-x - last) % (2 * limit)))
    return distances


def judge(report: Report, tsc_hz: float = EXACT_TSC_HZ, skip_s: float = 0) -> Figures:
    """Leaves out the first `skip_s`, and the first two frames, which only find the phase."""
    frames: list[Record] = report.all("frame")
    distances = unfold([frame["x"] for frame in frames],
                       CANVAS_WIDTH - report.last("sprite")["width"])
    times = [(frame["tsc"] - frames[0]["tsc"]) / tsc_hz for frame in frames]
    first = max(2, sum(time < skip_s for time in times))
    frames, distances, times = frames[first:], distances[first:], times[first:]

    intervals = [times[i + 1] - times[i] for i in range(len(frames) - 1)
                 if frames[i + 1]["n"] == frames[i]["n"] + 1]
    usual = median(intervals)
    jitters = sorted(abs(interval - usual) for interval in intervals)
    count, span = frames[-1]["n"] - frames[0]["n"], times[-1] - times[0]
    refresh_hz = report.last("display")["refresh_hz"]
    refreshes = sum(round((end - start) * refresh_hz) for start, end in zip(times, times[1:]))
    ready = report.last("ready")
    return {"frames": count, "fps": count / span,
            "missed": refreshes - count,
            "jitter_us": jitters[len(jitters) * 99 // 100] * 1e6,
            "speed": linear_regression(times, distances).slope,
            "start_ms": (ready["t_ns"] - ready["fade_out_ns"]) / 1e6}


def trace(options: str, skip_s: float = 0) -> Figures:
    return judge(run_long(Machine(ELF, f"trace=frames {options}")), skip_s=skip_s)


def trace_in_bochs(seconds: float) -> Figures:
    iso = make_iso(ELF, "bochs", f"trace=frames seconds={seconds}")
    return judge(run_bochs(iso, BOCHS_IPS), BOCHS_IPS)


def trace_slow_ports(seconds: float) -> Figures:
    return judge(run_long(Machine(FOLDER / "slow_ports.elf", f"trace=frames seconds={seconds}")))


def halted(hz: float, seconds: int) -> Figures:
    return {"pct": halted_pct(Machine(ELF, f"hz={hz}"), seconds)}


def pacing_jobs(quick: bool) -> Jobs:
    long, medium = (3, 2) if quick else (143, 15)  # 10,000 frames, and 1,000
    return {"adaptive": partial(trace, f"seconds={long}"),
            "bochs": partial(trace_in_bochs, medium),
            "slow ports": partial(trace_slow_ports, medium),
            **{f"halted {hz}": partial(halted, hz, medium) for hz in HALTED_HZ},
            "retrace": partial(trace, f"seconds={medium} pacing=retrace"),
            "fixed": partial(trace, f"seconds={medium} pacing=fixed fps={FIXED_FPS}"),
            "free": partial(trace, f"seconds={medium / 3} pacing=free delay=5"),
            "adaptive, 17 ms": partial(trace, "seconds=1 delay=17"),
            "retrace, 17 ms": partial(trace, "seconds=1 delay=17 pacing=retrace")}


def pacing_table(results: Results) -> str:
    main, bochs, slow = results["adaptive"], results["bochs"], results["slow ports"]
    return markdown(["what", "measured", "target"], [
        [f"missed retraces in {main['frames']:,} frames", main["missed"], 0],
        [f"missed retraces in {bochs['frames']:,} frames on Bochs", bochs["missed"], 0],
        ["frame-interval jitter, 99th percentile", f"{figure(main['jitter_us'])} µs",
         "at most 10 µs"],
        ["the same on Bochs", f"{figure(bochs['jitter_us'])} µs", "at most 10 µs"],
        [f"with ports of 1 µs: missed in {slow['frames']:,} frames, and jitter",
         f"{slow['missed']}, {figure(slow['jitter_us'])} µs", "0, at most 10 µs"],
        *([f"time halted at `hz={hz}`", f"{figure(results[f'halted {hz}']['pct'])}%",
           "at least 90%"] for hz in HALTED_HZ),
        ["`adaptive` with 17 ms of work", f"{figure(results['adaptive, 17 ms']['fps'])} fps",
         "at least 54 fps"],
        ["`retrace` with 17 ms of work", f"{figure(results['retrace, 17 ms']['fps'])} fps",
         "35 fps"],
        [f"`fixed` against `fps={FIXED_FPS}`",
         f"{figure(abs(ppm_off(results['fixed']['fps'], FIXED_FPS)))} ppm off", "within 1,000 ppm"],
        *([f"sprite speed, `{name}`", f"{results[name]['speed']:.3f} px/s", "69.93 to 70.07"]
          for name in STRATEGIES),
        ["kernel entry to the first frame, less the fade-out", f"{figure(main['start_ms'])} ms",
         "at most 96 ms"]])


def work_jobs(quick: bool) -> Jobs:
    return {f"{name} {work}": partial(trace, f"seconds=0.6 pacing={name} delay={work}")
            for name in STRATEGIES for work in (WORK_MS[::6] if quick else WORK_MS)}


def motion_jobs(quick: bool) -> Jobs:
    return {f"{name} {delay}": partial(
                trace, f"seconds=2.2 pacing=free motion={name} delay={delay}", FIRST_WINDOW_S)
            for name in MOTIONS for delay in (DELAYS_MS[::5] if quick else DELAYS_MS)}


def curves(results: Results, key: str) -> dict[str, dict[int, float]]:
    """A sweep's jobs are named by their curve and their milliseconds."""
    found: dict[str, dict[int, float]] = {}
    for job, figures in results.items():
        name, ms = job.split()
        found.setdefault(name, {})[int(ms)] = figures[key]
    return found


def sweep_table(corner: str, key: str, results: Results) -> str:
    found = curves(results, key)
    return markdown([corner, *map(str, next(iter(found.values())))],
                    ([f"`{name}`", *(f"{value:.1f}" for value in curve.values())]
                     for name, curve in found.items()))


PACING = Part(pacing_jobs, pacing_table)
WORK = Part(work_jobs, partial(sweep_table, "fps, at ms of work", "fps"))
MOTION = Part(motion_jobs, partial(sweep_table, "px/s, at ms of delay", "speed"))
