"""Lab oneshot: every alarm must ring once, on time, and with no interrupts to spare."""

from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, LOCAL_APIC, Setup

DIVIDE_BY_2, DIVIDE_BY_16 = 0x0, 0x3

# The timer's vector, its counts in one of the probe's microseconds, and the divider that the
# firmware left. An instruction takes one or two of those microseconds, except on the fast CPU.
PLAIN = [Setup("pc", (0x40, 1000, DIVIDE_BY_2), shift=10),
         Setup("pc", (0x83, 133, DIVIDE_BY_16), shift=8)]
FOR_RACES = Setup("q35", (0xEF, 480, DIVIDE_BY_2), shift=10)
FAST = Setup("q35", (0x31, 400, DIVIDE_BY_2), shift=0)

LAPIC_EOI, LAPIC_TIMER, LAPIC_INITIAL_COUNT = 0xFEE000B0, 0xFEE00320, 0xFEE00380
LAPIC_DIVIDE = 0xFEE003E0
TIMER_MASKED, TIMER_MODE = 1 << 16, 3 << 17
LATE_US = 4000  # 2,000 instructions or more; the alarms are at least 5,000 us apart
QUEUE = "is every `next` set, and an alarm taken out of the queue before it rings?"


def counts_while_masked(step: Step) -> bool:
    """Whether the timer was started first, and unmasked afterwards."""
    masked = started = False
    for address, value in step.writes:
        if address == LAPIC_TIMER:
            masked = bool(value & TIMER_MASKED)
            if started and not masked:
                return True
        elif address == LAPIC_INITIAL_COUNT:
            started = masked and value != 0
    return False


def written_so_far(boot: Boot, address: int) -> list[int]:
    """What the answer wrote to a register. The probe's own writes end with the record `ready`."""
    return [value for step in boot.steps if step.name not in ("booted", "ready")
            for value in step.written_to(address)]


def fault_of_timer(boot: Boot) -> str:
    """A hint, if the writes to the timer show why an alarm of the last record did not ring."""
    step = boot.steps[-1]
    counts = step.written_to(LAPIC_INITIAL_COUNT)
    if not written_so_far(boot, LAPIC_DIVIDE):
        return "the divider is still as the firmware left it: is the timer's input divided by 1?"
    if step["rang"] == step["set"]:
        return ""
    if not counts:
        return "the timer was given no count: does alarm_set start it?"
    if counts[-1] == 0 and not step["interrupts"]:
        return "the last count was 0, and a count of 0 stops the timer: is it always at least 1?"
    if written_so_far(boot, LAPIC_TIMER)[-1] & TIMER_MASKED and not step["interrupts"]:
        return "the timer's entry is masked: is the mask bit cleared while an alarm waits?"
    return ""


def judge(step: Step, what: str, hint: str, if_late: str = "", late_us: int = LATE_US) -> None:
    if counts_while_masked(step):
        hint = if_late = ("a short count can run out while the timer is masked, and its interrupt "
                          "is then lost: is the timer unmasked before it gets its count?")
    ends = len(step.written_to(LAPIC_EOI))
    require(ends or not step["interrupts"], f"{what}, the timer's interrupt was never ended",
            "does the handler write to the local APIC's end-of-interrupt register?")
    require(not step["rang_unlocked"], f"{what}, one rang with interrupts on",
            "is `ring` called only from the handler, or inside a critical section?")
    require(not step["flag_changed"], f"{what}, the interrupt flag was not left as it was found",
            "does each critical section end by putting the flag back, on every path, and from a "
            "local variable?")
    require(not step["unasked"], f"{what}, one rang twice", QUEUE)
    require(not step["early_us"], f"{what}, the wait ended {step['early_us']:,} us early",
            "an interrupt is no proof that the time has come: is the deadline compared with "
            "now_us() after each?")
    require(step["rang"] == step["set"], f"{what}, {step['rang']} of {step['set']} rang", hint)
    require(step["late_us"] <= late_us, f"{what}, the wait ended {step['late_us']:,} us late",
            if_late or hint)


def series(boot: Boot, what: str, hint: str, if_late: str = "", spare: int = 1) -> None:
    step = boot.step("alarms", what, QUEUE, limit_s=10)
    fault = fault_of_timer(boot)
    judge(step, what, fault or hint, fault or if_late)
    require(step["interrupts"] <= 2 * step["set"] + spare,
            f"{what}, the timer interrupted {step['interrupts']} times",
            "is it set for the whole wait, and left alone when the queue is empty?")
    require(len(step.written_to(LAPIC_EOI)) == step["interrupts"],
            f"{what}, there was not one end of interrupt for each interrupt",
            "does every path through the handler send just one?")


def check_start(boot: Boot) -> None:
    vector = boot.setup.numbers[0]
    boot.step("ready", "before alarms_start", "is a name of the kernel's redefined?")
    words = boot.step("started", "in alarms_start", "does it return?").written_to(LAPIC_TIMER)
    require(words, "alarms_start did not write the timer's entry in the local vector table",
            "does that register get the vector and the mode?")
    observed = f"for vector {vector:#x}, the timer's entry is {words[-1]:#x}"
    require(words[-1] & 0xFF == vector, observed,
            "is its low byte the caller's vector, with no bits left from the firmware's?")
    require(not words[-1] & TIMER_MODE, observed,
            "is the mode one-shot, whatever mode the firmware left?")


def check_alarms(boot: Boot) -> None:
    rate = "is the count the wait times counts_per_us, for the divider that you chose?"
    series(boot, "with one alarm", f"is `ring` called when the time has come? If so, {rate}", rate)
    series(boot, "with two alarms", "does the handler set the timer again for the next one?")
    series(boot, "with an early alarm set after a late one",
           "does a new alarm go into the queue by its deadline, and the timer get set again when "
           "it is the first?")
    series(boot, "with 16 alarms in no order", "is the whole queue kept in order of deadline?")
    boot.seen.append(f"at {boot.setup.numbers[1]} counts a microsecond, alarms ring once each and "
                     "on time, in whatever order they were set")
    series(boot, "with three alarms for one moment",
           "the others are due already when the first has rung: what makes them ring?")
    past = "the wait is negative, which is huge as an unsigned number: what count does it give?"
    series(boot, "with deadlines that had passed", past)
    series(boot, "with a deadline of 0", "0 is a time like any other, and it has passed: does it "
           "ring at once?")
    series(boot, "with an alarm that sets itself again",
           "is it out of the queue before it rings, and the queue read afresh afterwards?")
    series(boot, "with a `ring` that sets two other alarms",
           "a `ring` may change the queue: is the queue read afresh afterwards?")
    boot.seen.append("equal, past and repeated deadlines ring")


def check_sleep(boot: Boot) -> None:
    hint = "does sleep_until set an alarm, and halt with interrupts on until that has rung?"
    what = "in a sleep with other interrupts coming"
    slept = boot.step("alarms", what, hint, limit_s=10)
    judge(slept, what, hint)
    require(slept["halts"] >= 3, "sleep_until kept the CPU busy", "does it wait in hlt?")
    require(slept["interrupts"] <= 2 * (slept["set"] + 1) + 1,
            f"in one sleep with two alarms, the timer interrupted {slept['interrupts']} times",
            "is the timer set for the whole wait?")
    boot.seen.append("sleep_until halts, and wakes on time")


def check_races(boot: Boot) -> None:
    shared = ("the handler changes the queue too: is all of alarm_set a critical section, and is "
              "now_us() read just once for a test and the subtraction that follows it?")
    passing = ("time moves on while the handler runs: can the next deadline pass between the test "
               "and the setting of the timer, and give a count of 0 or a negative wait?")
    lost = ("if the alarm rings between the test and the hlt, nothing ends the halt: is the test "
            "made with interrupts off, and sti the instruction just before hlt?")
    lost_later = ("interrupts are still on after a hlt, so the alarm can ring between the next "
                  "test and the next hlt: is there a cli before each test?")
    dangling = ("the time may have come before the alarm has rung: can sleep_until return while "
                "its alarm is still in the queue?")
    series(boot, "with a `ring` that works for 20,000 us",
           "time moves on during a `ring`: is the next wait worked out from a new now_us()?")
    what = "in a sleep whose deadline had passed"
    step = boot.step("alarms", what, dangling, limit_s=10)
    judge(step, what, lost if step["interrupts"] else
          "the timer did not interrupt: does sleep_until halt with no alarm to end the halt?")
    for what, hint, if_stopped in (
            ("with an alarm falling due in the middle of an alarm_set", shared, shared),
            ("with an alarm falling due in the middle of the handler", passing, QUEUE),
            ("in a very short sleep", lost, dangling),
            ("in a sleep that ends just after another interrupt", lost_later, dangling),
            ("with an alarm falling due in the middle of sleep_until", shared, dangling)):
        step = boot.step("alarms", what, if_stopped, limit_s=30)
        require(not step["unasked"], f"{what}, one rang twice", if_stopped)
        judge(step, what, hint, late_us=2 * LATE_US)
    boot.seen.append("a deadline may fall on any instruction of alarm_set, the handler or a sleep")


def check_short_waits(boot: Boot) -> None:
    what = "on a fast CPU, with waits of a few microseconds"
    hint = ("this CPU reaches the handler in less than a microsecond: is a deadline taken as "
            "reached only when now_us() has reached it, and is the timer set again if it has not?")
    step = boot.step("alarms", what, hint)
    require(not step["early_us"], f"{what}, a wait ended {step['early_us']} us early", hint)
    judge(step, what, hint)
    boot.seen.append("short waits are right on a CPU that is 1,000 times as fast")


def check_far_deadlines(boot: Boot) -> None:
    cut = "is a long wait cut to what the timer can count, and the timer then set for the rest?"
    series(boot, "with a deadline more than 2^32 counts away", cut, spare=100)
    wide = "32 bits of microseconds wrap after 71 minutes: do all times and waits keep 64 bits?"
    for what in ("when now_us() passed 2^31", "when now_us() passed 2^32", "in a sleep after that",
                 "with deadlines hours away, and a near one"):
        step = boot.step("alarms", what, wide, limit_s=10)
        require(not step["early_us"], f"{what}, a wait ended {step['early_us']:,} us early", wide)
        judge(step, what, wide)
    boot.seen.append("deadlines beyond the timer's reach, and beyond 32 bits, ring on time")


LAB = Lab(
    "oneshot", "alarms and sleep", lesson=12, minutes=120,
    files=["labs/oneshot.c"],
    solutions=["labs/course/oneshot/solution.c"],
    lines=["APIC timer"],
    setups=[*PLAIN, FOR_RACES, FAST],
    parts=[Part("the start", check_start, needs=[LOCAL_APIC]),
           Part("alarms", check_alarms, setups=PLAIN),
           Part("sleep_until", check_sleep, setups=PLAIN),
           Part("a deadline at any instruction", check_races, [EXACT_INSTRUCTIONS], separate=True,
                setups=[FOR_RACES]),
           Part("a fast CPU", check_short_waits, [EXACT_INSTRUCTIONS], separate=True,
                setups=[FAST]),
           Part("far deadlines", check_far_deadlines, separate=True, setups=PLAIN)])
