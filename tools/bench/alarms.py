"""How late a sleep or a callback is, beside Linux on the same emulated machine."""

from dataclasses import replace
from functools import partial

from tools.bench import linux
from tools.bench.irq0 import instructions_in_irq0
from tools.bench.part import ELF, FOLDER, Figures, Jobs, Part, Results, figure, markdown, run_long
from tools.emulators.qemu import Machine

SHIFT = 5
MACHINE = Machine(FOLDER / "lateness.elf", shift=SHIFT, video="-vga none",
                  program="qemu-system-x86_64")
LINUX = "Linux"

# Each of timer18's calls is compared with the part of Linux that does the same job.
PEERS = {"timer_after": "hrtimer_interrupt", "clock_sleep": "clock_nanosleep"}
TITLES = {"timer_after": "`timer_after`", "hrtimer_interrupt": "the timer interrupt",
          "clock_sleep": "`clock_sleep`", "clock_nanosleep": "`clock_nanosleep`",
          "overloaded_sleep": "`clock_sleep` under overload"}


def timer18(options: str) -> Figures:
    report = run_long(replace(MACHINE, options=options))
    return {"read_ns": report.last("read")["ns"],
            **{record["call"]: record for record in report.all("late")}}


def peer() -> Figures:
    records = linux.run_as_init(MACHINE, FOLDER / "linux_lateness", "late", len(PEERS))
    return {record["call"]: record for record in records}


def jobs(quick: bool) -> Jobs:
    linux.fetch()
    choices = ["hz=1000"] if quick else ["hz=18.2", "hz=100", "hz=1000", "hz=1000 tick=lapic"]
    return {LINUX: peer, "irq0": lambda: {"instructions": instructions_in_irq0(ELF)},
            **{options: partial(timer18, options) for options in choices}}


def table(results: Results) -> str:
    linux_p99 = {call: results[LINUX][other]["p99_ns"] for call, other in PEERS.items()}
    instructions = results["hz=1000"]["read_ns"] >> SHIFT
    return markdown(
        ["what", "with", "least, µs", "median", "99th percentile", "worst",
         "Linux's 99th percentile over it"],
        ([title, name if name == LINUX else f"`{name}`",
          *(figure(late[key] / 1000) for key in ("least_ns", "p50_ns", "p99_ns", "most_ns")),
          figure(linux_p99[call] / late["p99_ns"] if call in PEERS else None)]
         for call, title in TITLES.items()
         for name, calls in results.items() if (late := calls.get(call)))
    ) + (f"\n\nOne call of `clock_ns` on the TSC takes {instructions} instructions. One IRQ0 takes "
         f"{results['irq0']['instructions']}, from the stub to the `iret`.")


LATENESS = Part(jobs, table)
