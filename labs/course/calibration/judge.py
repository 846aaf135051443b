"""Lab calibration: each result is compared with the rate that the probe's reference implies."""

from math import isclose

from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, PIT_HZ, TSC_HZ, Setup

# The numbers are the TSC's rates, in MHz, for the last part. The other parts use the first boot. In
# the second boot, the CPU reads the PIT about eight times in each of the PIT's counts.
PLAIN = Setup("isapc", (0, 0), shift=5)
FAST_CPU = Setup("isapc", (1000, 0), shift=1)
OTHER_TSCS = Setup("isapc", (4000, 400), shift=4)

REFERENCES = ("the PM timer", "the HPET", "the PM timer of a faster PC", "an HPET of 14.3 MHz")
PM_TIMER_HZ, HPET_HZ = 3579545, 100e6
MOST_ERROR_PPM, MOST_BOUND_PPM, MOST_MS = 50, 100, 200
FAR_OFF_PPM = 2000
ENDS_MS = 0.01  # The reads at both ends of a measurement are unsure by less than this.
NOMINAL_RATE_PPM = 0.2
FROZEN_LIMIT_S = 4
TSC_WRAP_S = 2**32 / TSC_HZ

STUCK = ("can the count that you wait for be passed, or lie beyond reference->mask? And do you "
         "wait only by reading the reference?")
TOO_LONG = "the limit is 200 ms: is the time worked out from reference->hz?"


def true_hz(result: Step) -> float:
    return result.real("reference_hz") * 2**32 / result["counts_per_cycle"]


def error_ppm(result: Step) -> float:
    return abs(result.real("hz") / true_hz(result) - 1) * 1e6


def took_ms(result: Step) -> float:
    return result["cycles"] / true_hz(result) * 1000


def hint_for_rate(result: Step, if_far_off: str, if_zero: str) -> str:
    hz, reference_hz = result.real("hz"), result.real("reference_hz")
    if hz == 0:
        return if_zero or ("an hz of 0 is for a reference that stands still, but this one counted: "
                           "how many cycles pass while it counts a known time?")
    if isclose(hz, TSC_HZ, rel_tol=1e-4) and not isclose(true_hz(result), TSC_HZ, rel_tol=0.01):
        return ("not every TSC runs at 1 GHz: is the result measured against this reference, at "
                "its own reference->hz?")
    if any(isclose(hz / true_hz(result), rate / reference_hz, rel_tol=0.01)
           for rate in (PIT_HZ, PM_TIMER_HZ, HPET_HZ)
           if not isclose(rate, reference_hz, rel_tol=0.01)):
        return "each reference has its own rate: is reference->hz used?"
    if error_ppm(result) / 1e6 * took_ms(result) < ENDS_MS:
        return ("the error is a few microseconds of the whole time: do you measure for long "
                "enough, and divide by the counts that really passed?")
    if if_far_off and not error_ppm(result) < FAR_OFF_PPM:
        return if_far_off
    return (f"the result is {hz / true_hz(result):.6g} times the true rate: is it cycles / counts "
            "* reference->hz, with the cycles and the counts of the same stretch of time?")


def expect_rate(boot: Boot, against: str, hint: str = "", limit_s: float = 1,
                if_zero: str = "") -> None:
    """`hint` names what is new about this reference. It explains a result that is far off."""
    result = boot.step("calibrated|overtime", f"against {against}", hint or STUCK, limit_s)
    require(result.name == "calibrated", f"against {against}, it was not done after 250 ms",
            f"{TOO_LONG} If so, {hint or STUCK}")
    observed = (f"against {against}: {result.real('hz'):,.0f} Hz, {error_ppm(result):,.1f} ppm "
                f"off, in {took_ms(result):.1f} ms")
    require(error_ppm(result) <= MOST_ERROR_PPM,
            f"{observed}; the true rate is {true_hz(result):,.0f} Hz",
            hint_for_rate(result, hint, if_zero))
    require(took_ms(result) <= MOST_MS, observed, TOO_LONG)
    boot.seen.append(observed)


def check_rate(boot: Boot) -> None:
    for against in REFERENCES:
        expect_rate(boot, against)


def check_wraps(boot: Boot) -> None:
    for name, bits in (("PIT", 16), ("PM timer", 24), ("HPET", 32)):
        expect_rate(boot, f"the {name} as it wraps",
                    f"the {name}'s {bits} bits wrapped meanwhile: is each difference cut to "
                    "reference->mask, and added up before the counter can wrap again?")
    expect_rate(boot, "the PM timer, as the TSC passes 2^32",
                "the low half of the TSC wrapped meanwhile: are cycles subtracted as unsigned "
                "numbers of one width, before they are compared or made a double?", TSC_WRAP_S + 1)


def judge_report(result: Step) -> None:
    bound_ppm, took_us = result.real("error_ppm"), result.real("took_us")
    observed = f"a result was {error_ppm(result):.1f} ppm off, and its error_ppm is {bound_ppm:g}"
    require(not bound_ppm > MOST_BOUND_PPM, observed,
            "it must be at most 100: would a longer measurement bring it down?")
    # A bound that holds 95 times in 100 is allowed too, so the error may pass it a little.
    require(bound_ppm > 0 and error_ppm(result) <= 2 * bound_ppm + NOMINAL_RATE_PPM, observed,
            "each end is uncertain by a count and by the time of a read: how many millionths of "
            "the whole is that?")
    require(isclose(took_us, took_ms(result) * 1000, rel_tol=0.25),
            f"a calibration took {took_ms(result):.1f} ms, and its took_us is {took_us:g}",
            "is it in microseconds, and worked out from a rate that you know?")
    require(result["named"], "the result does not name its reference", "is it reference->name?")


def check_report(boot: Boot) -> None:
    results = [step for step in boot.steps if step.name == "calibrated"]
    require(len(results) >= len(REFERENCES), f"there were only {len(results)} results", STUCK)
    for result in results:
        judge_report(result)
    boot.seen.append("error_ppm covers each error, and took_us and the name are right")


def check_frozen(boot: Boot) -> None:
    when = "against a counter that stands still"
    hint = "the reference was frozen this time: does your wait give up, and return an hz of 0?"
    for _ in ("with interrupts on", "with interrupts off"):
        hz = boot.step("calibrated", when, hint, FROZEN_LIMIT_S).real("hz")
        require(hz == 0, f"{when}, hz is {hz:g}", hint)
    boot.seen.append(f"{when}, it gives up")


def check_any_cpu(boot: Boot) -> None:
    """With a much faster or slower TSC, only a result that is far off fails. An answer may then
    measure for a fixed number of cycles, and be less exact or take longer."""
    if boot.setup.numbers == FAST_CPU.numbers:
        hint = ("a fast CPU reads the same count many times, and makes many more reads in all: "
                "does your code take a few equal reads for a frozen counter, or count reads as "
                "if they were time?")
        expect_rate(boot, "the PIT, on a much faster CPU", hint, if_zero=hint)
    else:
        hint = ("the time that a cycle takes is not known yet: does a limit or a wait of so many "
                "cycles run out too soon on a fast CPU, or let the counter wrap on a slow one?")
        for mhz in boot.setup.numbers:
            when = f"against the PIT, with a TSC of {mhz} MHz"
            result = boot.step("calibrated|overtime", when, hint, limit_s=2)
            require(result.name == "calibrated", f"{when}, it was not done in time", hint)
            require(error_ppm(result) < FAR_OFF_PPM, f"{when}, hz is {result.real('hz'):,.0f}",
                    hint)
        boot.seen.append("it finds the rate of a much faster and a much slower TSC")


LAB = Lab(
    "calibration", "calibrating the TSC", lesson=7, minutes=60,
    files=["labs/calibration.c"],
    solutions=["labs/course/calibration/solution.c"],
    setups=[PLAIN, FAST_CPU, OTHER_TSCS],
    parts=[Part("the rate", check_rate, setups=[PLAIN]),
           Part("counters that wrap", check_wraps, separate=True, setups=[PLAIN]),
           Part("the error bound", check_report, separate=True, setups=[PLAIN]),
           Part("a frozen reference", check_frozen, separate=True, setups=[PLAIN]),
           Part("any CPU's speed", check_any_cpu, needs=[EXACT_INSTRUCTIONS], separate=True,
                setups=[FAST_CPU, OTHER_TSCS])])
