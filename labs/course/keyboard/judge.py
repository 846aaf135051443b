"""Lab keyboard: series of bytes go in at the 8042, and must come out of the ring."""

import math

from labs.course.pics import MASTER, SLAVE, Pics, ends_of_interrupt, name_lines
from tools.lab.boot import Boot, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, KEYS, Setup

# IRQ0's vector, the first byte, and whether the controller holds it at the start. The first
# CPU is slower than the PIT's clock.
SETUPS = [Setup("pc", (0x20, 0x1E, True), shift=10, bios=True),
          Setup("q35", (0x60, 0x31, False), shift=3, bios=True),
          Setup("isapc", (0xB8, 0x10, True), shift=7, bios=True)]

PROMISED_ROOM = 15
MAKE_CODES = {"t": 0x14, "i": 0x17, "c": 0x2E, "k": 0x25}
RELEASED = 0x80
NO_WAIT = "do the handler and keyboard_read both return at once, even with no byte, or no room?"
TAKE_IT = ("the controller sends no more until its byte is read: does every path read it, even "
           "with the ring full?")
DROP_IT = "when the ring is full, is the new byte dropped, and are the old ones kept?"
WRAPS = ("an index that only grows wraps at the end of its type: is the ring's size a power of "
         "two, and is the difference of two indexes cut to their type?")
FLOOD, GREAT_FLOOD, SWEEPS, LONG_RUN_STAGES = 600, 4200, 6, 8  # as in probe.c


def series(boot: Boot, sent: int | None, what: str, hint: str, at_least: float = math.inf,
           if_held: str = TAKE_IT) -> None:
    """`sent` is the number of bytes, or None if that follows from the size of the ring."""
    step = boot.step("series", what, NO_WAIT, limit_s=20)
    if step["eip"]:
        what += f" (it came {boot.locate(step['eip'])})"
    if step["value_matters"]:
        hint = (f"the byte {step['wanted']:#04x} never comes out, though another does: is every "
                "byte kept, whatever its value?")
    ends = len(ends_of_interrupt(step, MASTER) + ends_of_interrupt(step, SLAVE))
    require(ends >= step["interrupts"], f"{what}, IRQ1 got no end of interrupt",
            "does every path through the handler send one?")
    require(step["eip"] or ends == step["interrupts"],  # The last series have IRQ0's too.
            f"{what}, IRQ1 got more than one end of interrupt", "is it sent just once?")
    require(not step["held"], f"{what}, the controller still holds a byte", if_held)
    require(not step["left_off"], f"{what}, keyboard_read left interrupts off",
            "does every path turn them on again? Saved flags must be in a local variable, where "
            "the handler cannot overwrite them.")
    if step["wrong"]:
        value = step["value"] - (step["value"] >> 31 << 32)
        wanted = "NO_KEY" if step["got"] == step["sent"] else step["wanted"]
        require(False, f"{what}, read number {step['got'] + 1} gave {value}, not {wanted}",
                "is a byte kept as unsigned, 0 to 255?" if value == step["wanted"] - 256 else hint)
    require(step["got"] >= min(step["sent"], at_least),
            f"{what}, only {step['got']} of {step['sent']} could be read", hint)
    require(step["sent"] == sent if sent is not None else step["sent"] > 0,
            f"{what}, the series ended after {step['sent']} bytes", hint)


def check_start(boot: Boot) -> None:
    pics, early_bytes = Pics(), boot.setup.numbers[2]
    pics.follow(boot.step("ready", "before keyboard_start", NO_WAIT))
    pics.follow(boot.step("started", "in keyboard_start",
                          f"the controller held {'a' if early_bytes else 'no'} byte: does the "
                          "function return, with no wait?"))
    require(pics.open_lines() == {1},
            f"after keyboard_start, the 8259's open lines are {name_lines(pics.open_lines())}",
            "is IRQ1 unmasked, and no other?")
    pics.require_no_other_line({1}, "in keyboard_start")
    series(boot, early_bytes, "after keyboard_start",
           "the controller held one byte, so at most that one may come out" if early_bytes else
           "the controller held no byte, so none may come out", at_least=0,
           if_held="a byte from before keeps IRQ1 high, so that it can never rise: does "
                   "keyboard_start read it?")


def check_real_keys(boot: Boot) -> None:
    boot.step("listening", "after the last series", NO_WAIT)
    boot.machine.press(*MAKE_CODES)
    for key, code in MAKE_CODES.items():
        for wanted in (code, code | RELEASED):
            # Emulated time races ahead while the key is on its way, so it sets no limit here.
            got = boot.step("key", f"when {key.upper()} was pressed",
                            "is the keyboard left as the BIOS set it?", limit_s=float("inf"))
            require(got["code"] == wanted, f"the key {key.upper()} gave {got['code']:#x}, not "
                    f"{wanted:#x}", "is the keyboard left as the BIOS set it?")
    boot.seen.append("four keys that were typed came through")


def check_ring(boot: Boot) -> None:
    series(boot, 1, "after one byte", "does the handler store it, and keyboard_read take it out?",
           if_held="does the handler read the data port?")
    series(boot, 3, "after three bytes", "do they come out oldest first, once each?")
    series(boot, PROMISED_ROOM, f"after {PROMISED_ROOM} bytes",
           "three bytes came out right: is there room for 15, and do the indexes wrap?")
    series(boot, 280, "after many bytes, seven at a time",
           "the first bytes came out right: do both indexes wrap at the ring's end?")
    series(boot, 12, "after each value was sent three times in a row",
           "a key that is held down repeats its byte: is each copy kept?")
    boot.seen.append("bytes of every value come out in order, round and round the ring")


def check_overflow(boot: Boot) -> None:
    series(boot, FLOOD, "after far more bytes than fit", DROP_IT, at_least=PROMISED_ROOM)
    series(boot, 2 * PROMISED_ROOM, "once the ring had been full",
           "does a dropped byte leave the indexes alone?")
    series(boot, None, "with a full ring, when a count of the bytes passed 256", WRAPS,
           at_least=PROMISED_ROOM)
    boot.seen.append("a full ring drops new bytes, and recovers")
    series(boot, 0, "after an interrupt with no byte",
           "the data port then repeats its last byte: is the status tested first?")
    unchanged = "does that interrupt leave the ring as it was?"
    series(boot, 3, "after three bytes and an interrupt with no byte", unchanged)
    idle = boot.step("idle", "in keyboard_read, with an empty ring", NO_WAIT)
    for field, call in (("handler", "the handler"), ("read", "keyboard_read")):
        require(idle[field] < idle["wait"],
                f"with no byte, {call} took longer than 200 reads of the status port",
                "a wait with a bound is still a wait: does it return at once?")
    series(boot, 3, "after an interrupt with no byte", unchanged)


def check_race(boot: Boot) -> None:
    for _ in range(SWEEPS):
        series(boot, None, "with a byte arriving in the middle of keyboard_read",
               "that is a race: do both sides write one variable, such as a count, or is a slot "
               "given up before it is read?", at_least=PROMISED_ROOM)
    boot.seen.append("a byte may arrive at any instruction of keyboard_read")


def check_long_run(boot: Boot) -> None:
    series(boot, GREAT_FLOOD, "after thousands of bytes at once", DROP_IT,
           at_least=PROMISED_ROOM)
    for _ in range(LONG_RUN_STAGES):
        series(boot, None, "with a full ring, after many thousands of bytes", WRAPS,
               at_least=PROMISED_ROOM)
    boot.seen.append("the ring is still right after 65,536 bytes")


LAB = Lab(
    "keyboard", "a ring of keys", lesson=10, minutes=60,
    files=["labs/keyboard.c"],
    solutions=["labs/tiny/keyboard.c"],
    lines=["IRQ1"],
    setups=SETUPS,
    parts=[Part("the start", check_start),
           Part("the ring", check_ring),
           Part("a full ring and a false interrupt", check_overflow),
           Part("a byte during a read", check_race, [EXACT_INSTRUCTIONS], separate=True,
                setups=SETUPS[:1]),
           Part("65,536 bytes", check_long_run, separate=True, setups=SETUPS[-1:]),
           Part("typed keys", check_real_keys, needs=[KEYS])])
