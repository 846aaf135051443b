"""Lab pic: every word that reaches the 8259s is judged, and then real devices interrupt."""

from labs.course.pics import (CASCADE, ICW1_SINGLE, ICW1_START, ICW1_WITH_ICW4, MASTER, SLAVE, Pic,
                              Pics, ends_of_interrupt, name_lines, name_writes, require_right_line,
                              unless_swapped)
from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import IRQ7_DEVICE, Setup

# The two vectors, and twelve lines in the order in which they are unmasked.
SETUPS = [Setup("pc", (0x20, 0x28, 0, 5, 8, 7, 11, 0, 4, 15, 12, 1, 2, 9)),
          Setup("q35", (0x50, 0x90, 8, 10, 7, 1, 0, 15, 14, 6, 10, 12, 2, 3)),
          Setup("isapc", (0xE8, 0x38, 2, 7, 13, 0, 3, 8, 9, 1, 14, 5, 12, 7))]

ICW1_LEVEL_TRIGGERED = 0x08
ICW4_8086_MODE, ICW4_AUTOMATIC_EOI = 0x01, 0x02
RETURNS = "does the function return, with no wait?"


def judge_setup(started: Step, chip: Pic, vector: int, wiring: int) -> None:
    hint = f"the {chip.name} got no ICW1, which is a word to port {chip.port:#x} with bit 4 set"
    require(any(word & ICW1_START for word in started.written_to(chip.port)),
            f"pic_start wrote {name_writes(started)}", unless_swapped(started, chip.port, hint))
    words = ", ".join(f"ICW{number} = {word:#04x}" for number, word in chip.words.items())
    observed = f"for vector {vector:#x}, the {chip.name} got {words}"
    require(not chip.words[1] & ICW1_SINGLE, observed, "does ICW1 say that there are two chips?")
    require(not chip.words[1] & ICW1_LEVEL_TRIGGERED, observed, "does ICW1 ask for edges?")
    require(chip.words[1] & ICW1_WITH_ICW4, observed, "does ICW1 say that an ICW4 follows?")
    require(not chip.awaited, observed, "do ICW2, ICW3 and ICW4 all follow, at the data port?")
    require(chip.words[2] & ~7 == vector, observed, "is ICW2 the vector that the caller gave?")
    require(chip.words[3] == wiring, observed,
            "the slave is on line 2: does ICW3 tell the master as a bit, and the slave as a "
            "number?")
    require(chip.words[4] & (ICW4_8086_MODE | ICW4_AUTOMATIC_EOI) == ICW4_8086_MODE, observed,
            "does ICW4 ask for 8086 mode, with no automatic end of interrupt?")


def check_start(boot: Boot) -> None:
    master_vector, slave_vector, *_ = boot.setup.numbers
    pics = Pics()
    boot.step("ready", "before pic_start", RETURNS)
    started = pics.follow(boot.step("started", "in pic_start", RETURNS))
    judge_setup(started, pics.master, master_vector, 1 << CASCADE)
    judge_setup(started, pics.slave, slave_vector, CASCADE)
    require(not pics.open_lines(), f"pic_start left open {name_lines(pics.open_lines())}",
            "ICW1 clears the mask, so only a mask that follows ICW4 counts. A 1 in it blocks a "
            "line.")
    boot.seen.append(f"the chips are set up for vectors {master_vector:#x} and {slave_vector:#x}")


def check_masks(boot: Boot) -> None:
    pics = Pics(boot.steps)
    wanted: set[int] = set()
    for irq in boot.setup.numbers[2:]:
        pics.follow(boot.step("unmasked", f"in pic_unmask({irq})", RETURNS))
        wanted |= {irq} - {CASCADE}
        observed = (f"after pic_unmask({irq}) the open lines are {name_lines(pics.open_lines())}, "
                    f"not {name_lines(wanted)}")
        require(irq == CASCADE or irq in pics.open_lines(), observed,
                "is the line's bit cleared in the mask?"
                if irq < 8 else "IRQ8 to IRQ15 are bits 0 to 7 of the slave's mask: are they so?")
        require(pics.open_lines() == wanted, observed, "are the mask's other bits kept?")
        pics.require_no_other_line(wanted, f"in pic_unmask({irq})")
        require(max(wanted, default=0) < 8 or not pics.master.mask >> CASCADE & 1,
                f"after pic_unmask({irq}) a slave's line is open, but the master's IRQ2 is masked",
                "the slave reaches the CPU only through that line: is it opened, and kept open?")
    boot.seen.append("each line opens alone")


def judge_ending(boot: Boot, irq: int, in_service: bool = True, may_be_spurious: bool = False
                 ) -> None:
    call = "pic_irq7_interrupt" if may_be_spurious else f"pic_end_of_interrupt({irq})"
    ended = boot.step("ended", f"in {call}", RETURNS)
    # A line that is not in service may go without, if the answer can have asked the chip about it.
    may_skip = {MASTER: True, SLAVE: irq == 15 or not ends_of_interrupt(ended, MASTER)
                or Pics(boot.steps).slave.was_asked_in_service}
    for chip, name, line in ((MASTER, "master", CASCADE if irq >= 8 else irq),
                             (SLAVE, "slave", irq - 8)):
        words, wanted = ends_of_interrupt(ended, chip), int(line >= 0)
        observed = f"in {call}, the {name} got {len(words)} ends of interrupt, not {wanted}"
        if may_be_spurious and not words:
            hint = ("this IRQ7 was real, so bit 7 of the in-service register was set"
                    if Pics(boot.steps).master.reads_in_service else
                    "this IRQ7 was real. Does an OCW3 choose the in-service register, and not the "
                    "IRR, before the command port is read?")
        elif irq >= 8 and not words:
            hint = "a slave's line is in service at both chips: do both get one?"
        else:
            hint = "does each chip that passed it on get one, at its command port, and no other?"
        require(len(words) == wanted or not words and not in_service and may_skip[chip],
                observed, hint)
        require_right_line(words, line, f"in {call}, the {name} got")


def take(boot: Boot, irq: int) -> None:
    pics = Pics(boot.steps)
    pics.require_no_other_line(set(boot.setup.numbers[2:]), "while an interrupt was ended")
    taken = boot.step("taken", f"while IRQ{irq} was awaited", "are the masks left alone?")
    require(taken["arrived"], f"IRQ{irq} was raised, and did not arrive",
            f"the open lines are now {name_lines(Pics(boot.steps).open_lines())}")
    vector = boot.setup.numbers[irq // 8] + irq % 8
    require(taken["vector"] == vector, f"IRQ{irq} came on vector {taken['vector']}, not {vector}",
            "are the chips set up only once?")


def check_spurious(boot: Boot, when: str, hint: str) -> None:
    step = boot.step("spurious", "in pic_irq7_interrupt", RETURNS)
    require(not ends_of_interrupt(step, MASTER) + ends_of_interrupt(step, SLAVE),
            f"a spurious IRQ7 {when} got an end of interrupt", hint)


def check_endings(boot: Boot) -> None:
    for irq in (0, 8, 7, 1) * 2:
        take(boot, irq)
        judge_ending(boot, irq, may_be_spurious=irq == 7)
    take(boot, 7)
    judge_ending(boot, 7)
    for irq in range(16):
        judge_ending(boot, irq, in_service=False)
    boot.seen.append("IRQ0, IRQ1, IRQ7 and IRQ8 arrive on their vectors, and are ended")


def check_irq7(boot: Boot) -> None:
    check_spurious(boot, "with nothing in service",
                   "the in-service register was 0: does it decide if IRQ7 is real?")
    for irq in (0, 1, 8):
        take(boot, irq)
        check_spurious(boot, f"during IRQ{irq}'s handler", "is bit 7 tested, and no other?")
        judge_ending(boot, irq)
    boot.seen.append("a spurious IRQ7 gets no end of interrupt")


LAB = Lab(
    "pic", "the two 8259s", lesson=2, order=1, minutes=60,
    files=["labs/pic.c"],
    solutions=["labs/tiny/pic.c"],
    lines=["IRQ0", "IRQ1", "IRQ7", "IRQ8"],
    setups=SETUPS,
    parts=[Part("the set-up", check_start),
           Part("the masks", check_masks),
           Part("the end of interrupt", check_endings, needs=[IRQ7_DEVICE]),
           Part("a spurious IRQ7", check_irq7)])
