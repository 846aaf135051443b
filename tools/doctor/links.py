"""Follows a timer's interrupt link by link, and finds the first link that is broken."""

from itertools import takewhile
from typing import NamedTuple

from tools.doctor.chart import Chart, Gate, vector_of
from tools.timeline import exceptions
from tools.timeline.chips import CASCADE_IRQ, MASKED
from tools.timeline.events import EOI, EXCEPTION, LOST, RESET, TAKE, TIMER, Event

LINKS = ("timer", "controller", "interrupt flag", "gate", "handler", "EOI", "return", "rate")
TIMER_NAMES = {"pit": "the PIT", "hpet": "the HPET", "lapic": "the APIC timer", "rtc": "the RTC"}
GATE_PRESENT, GATE_TYPE_BITS, INTERRUPT_OR_TRAP_GATE = 0x80, 0x1F, (0x0E, 0x0F)
GATES_OF_16_BITS = (0x06, 0x07)
IRET, SIZE_PREFIXES = b"\xcf", b"\x66\x48"
BIOS_DATA_END = 0x500  # A small number that is taken for a return address leads here.
NO_VECTOR = 0xFFFFFFFF
DELIVERY_FAULTS = (8, 10, 11, 12, 13, 14)
FEWEST_FOR_A_TREND, NEARBY_BYTES = 8, 32


class Finding(NamedTuple):
    cause: str
    link: str = ""
    evidence: str = ""
    final: bool = False  # Nothing that the kernel does later can change it.


SOUND = Finding("none")


class Path:
    """The way of one timer's interrupt, as the chart shows it now."""

    def __init__(self, chart: Chart) -> None:
        self.chart, self.chips, self.cpu = chart, chart.chips, chart.cpu
        self.timer = chart.timer()
        self.chip, self.irq = self.chips.timers[self.timer], self.chips.irq_of(self.timer)
        self.lane = self.chips.lane_of(self.timer)
        self.ticks = chart.ticks(self.timer, chart.recent)
        self.requests = chart.requests(self.timer, chart.recent)
        self.lost = sum(event.kind == LOST for event in self.requests)
        self.tail = chart.since_last_tick(self.timer)
        self.last = vector_of(self.tail[0]) if self.tail else None
        self.gate = chart.gate(self.last.number) if self.last else None
        self.crashed = any(event.kind == RESET for event in chart.events)
        self.flows = len(self.ticks) > 1 and chart.status != "shutdown"
        before_fault = list(takewhile(lambda event: event.kind != EXCEPTION, self.tail))
        self.sent_eoi = any(event.kind == EOI for event in before_fault)
        self.ended = self.sent_eoi or bool(self.tail) and self.tail[0].ended
        self.fault = next((event for event in self.tail if event.kind == EXCEPTION), None)
        self.frame_bytes = 40 if self.cpu.long_mode else 12  # what the CPU pushes in ring 0

    def setting(self) -> str:
        if self.chart.recorder.sees_every_write or self.timer == "lapic":
            return self.chip.setting()
        if self.timer == "pit":
            return f"PIT channel 0: mode {self.chips.pit.channels[0].mode}"
        return f"{self.chip.setting()} (as last seen, before the kernel's writes flooded the log)"

    def examine(self) -> Finding:
        return (self.given_up() or self.clash() or self.bad_entry() or self.faulty_return()
                or self.sinking_stack() or (SOUND if self.flows else None) or self.stopped()
                or self.stuck_in_service() or self.never_came_back() or self.silent_timer()
                or self.undelivered())

    def given_up(self) -> Finding | None:
        """QEMU ends, where a real CPU would raise an exception, if it needs a TSS and has none."""
        reason = self.chart.recorder.fatal.partition("\n")[0]
        if "tss" in reason and self.last and self.chart.events[-1] is self.tail[0]:
            return Finding("bad-gate", "gate", f"The CPU took vector {self.last.number:#04x}, but "
                           f"found no stack for its handler (QEMU says: {reason}). An interrupt in "
                           "user mode needs a TSS. Load one with `ltr`.")
        return Finding("unknown", "", f"QEMU gave up on this kernel: {reason}.") if reason else None

    def clash(self) -> Finding | None:
        if not self.last or self.last.number >= exceptions.RESERVED_VECTORS:
            return None
        cure = ("Give the 8259s vectors from 0x20 up (ICW2) before `sti`." if self.through_pic()
                else "Give its APIC entry a vector from 0x20 up.")
        return Finding("vector-clash", "controller",
                       f"{self.lane} arrives on vector {self.last.number:#04x}, which the CPU "
                       f"keeps for an exception: {exceptions.name_of(self.last.number)}. {cure}",
                       self.crashed)

    def through_pic(self) -> bool:
        return self.irq is not None and self.chips.apic_vector(self.irq) is None

    def has_no_code(self, address: int) -> bool:
        """Memory that is blank or not mapped has none, even if the kernel's file is not known."""
        return (self.chart.places.is_outside_code(address)
                or not any(self.chart.recorder.read_virtual(address, 8)))

    def bad_entry(self) -> Finding | None:
        if not self.last:
            return None
        fault = vector_of(self.fault) if self.fault else None
        # A fault during the delivery has the same place and stack as the interrupt itself.
        at_once = (fault and self.tail[1] is self.fault and fault.number in DELIVERY_FAULTS
                   and (fault.at, fault.stack) == (self.last.at, self.last.stack)
                   and not (self.tail[0].ended and self.flows))
        astray = not self.flows and not self.sent_eoi and (
            not self.gate or self.has_no_code(self.gate.handler))
        narrow = self.gate and self.gate.attributes & GATE_TYPE_BITS in GATES_OF_16_BITS
        if not (at_once or astray or narrow and not self.flows):
            return None
        reason = self.gate_fault(self.gate, self.last.number, astray)
        went_there = fault and self.gate and fault.at == self.gate.handler
        if astray and self.crashed and not (at_once or went_there):
            # The crash may have overwritten the IDT, so the gate is no evidence now.
            reason = "its gate led to no handler. Check each part of the address in the gate"
        evidence = f"The CPU took vector {self.last.number:#04x}, but {reason}."
        if self.fault:
            evidence += f" It then raised: {self.fault.text}, at {self.chart.name(self.fault.at)}."
        return Finding("bad-gate", "gate", evidence, True)

    def gate_fault(self, gate: Gate | None, vector: int, astray: bool) -> str:
        idt = f"the IDT (base {self.cpu.idt:#x}, limit {self.cpu.idt_limit:#x})"
        size = 16 if self.cpu.long_mode else 8
        if (vector + 1) * size - 1 > self.cpu.idt_limit:
            return f"{idt} ends before that gate. The limit counts bytes, {size} for a gate"
        table = self.chart.recorder.read_virtual(self.cpu.idt, min(self.cpu.idt_limit, 256 * size))
        if not gate or table and not any(table):
            return (f"{idt} {'is blank' if gate else 'is not in readable memory'}. If that base is "
                    "not your table's address, check that the struct for `lidt` is packed")
        if not self.cpu.idt:
            return f"{idt} is still the BIOS's table: `lidt` has not run"
        if not gate.attributes & GATE_PRESENT:
            return f"its gate in {idt} is not present (attributes {gate.attributes:#04x})"
        if gate.attributes & GATE_TYPE_BITS not in INTERRUPT_OR_TRAP_GATE:
            return f"its gate has the wrong type (attributes {gate.attributes:#04x}; 0x8e is usual)"
        if astray:
            return f"its gate points to {gate.handler:#x}, where the kernel has no code"
        return (f"it could not enter {self.chart.name(gate.handler)} through selector "
                f"{gate.selector:#04x}. Check that selector in the loaded GDT, and the stack")

    def faulty_return(self) -> Finding | None:
        if not self.fault or self.fault.at is None:
            return None
        code = self.chart.recorder.read_virtual(self.fault.at, 2)
        if code.lstrip(SIZE_PREFIXES).startswith(IRET):
            return Finding("bad-return", "return",
                           f"The `iret` at {self.chart.name(self.fault.at)} raised: "
                           f"{self.fault.text}. The handler must pop exactly what it pushed"
                           + ", and end in `iretq`" * self.cpu.long_mode + ".", True)
        # Only the first ticks are suspect. A handler that has returned often is not to blame.
        young = len(self.chart.ticks(self.timer, self.chart.events)) < FEWEST_FOR_A_TREND
        wild = self.fault.at < BIOS_DATA_END or self.has_no_code(self.fault.at)
        if young and wild and self.ended and not self.flows:
            return Finding("bad-return", "return", f"After the handler's EOI the CPU went to "
                           f"{self.fault.at:#x}, where the kernel has no code, and raised: "
                           f"{self.fault.text}. Check the handler's pushes and pops, and that it "
                           "ends in `iret`.")
        return None

    def sinking_stack(self) -> Finding | None:
        """Does each tick find the stack deeper than the tick before it did?"""
        stacks = [vector_of(tick).stack or 0
                  for tick in self.chart.ticks(self.timer, self.chart.events)]
        steps = [upper - lower for upper, lower in zip(stacks, stacks[1:])]
        # A stack that overflows ends in any kind of crash, so the last steps may differ.
        for start in (0, max(0, len(steps) - 8 * FEWEST_FOR_A_TREND)):
            run = steps[start:start + 8 * FEWEST_FOR_A_TREND]
            if len(run) < (FEWEST_FOR_A_TREND if self.crashed else 4 * FEWEST_FOR_A_TREND):
                continue
            step = sorted(run)[len(run) // 2]
            if not 0 < step < 1024 or sum(each > 0 for each in run) < 0.9 * len(run):
                continue
            if step < self.frame_bytes:
                return Finding("bad-return", "return", f"Each tick leaves {step} bytes on the "
                               "stack. The handler must end in `iret`, not in `ret`.", True)
            return Finding("handler-too-slow", "handler", "Each tick interrupts the handler of the "
                           f"tick before it, and the stack grows by {step} bytes. The handler "
                           "turns interrupts on, and does not return within one period.", True)
        return None

    def stopped(self) -> Finding | None:
        """A reset, a power-off or an exception that the links before it do not explain."""
        faults = [event for event in self.tail or self.chart.events if event.kind == EXCEPTION]
        when = "after the timer's last interrupt" if self.last else "before any timer interrupt"
        if any(e.kind == TAKE and vector_of(e).number == NO_VECTOR for e in self.chart.events):
            why = (" QEMU delivers a vector that does not exist, if LINT0 is masked while a "
                   "request waits there. To stop using the 8259s, mask them first.")
            if reason := self.blocked_by():
                return Finding("masked", "controller",
                               f"The request cannot reach the CPU: {reason}.{why}", True)
            return Finding("unknown", "", why.strip(), True)
        if self.crashed:
            return Finding("unknown", "", f"The CPU reset {when}, and the timer's path does not "
                           "explain that. See the chain of exceptions.", True)
        if self.chart.status == "shutdown":
            return Finding("unknown", "", f"The machine was switched off or restarted {when}, too "
                           "early to judge.", True)
        if not self.cpu.protected or self.chart.in_firmware and not self.chart.timers_set:
            return Finding("unknown", "", "Only the firmware or a loader takes interrupts, or the "
                           "CPU is in real mode. No 32-bit or 64-bit kernel seems to have started.")
        if faults and not self.cpu.interrupts_on and self.is_in(faults[-1]):
            return Finding("unknown", "", f"The kernel stopped in an exception's handler, {when}: "
                           f"{faults[-1].text}, at {self.chart.name(faults[-1].at)}.")
        return None

    def depth_below(self, event: Event) -> int:
        """How many bytes the stack has grown since just before the CPU took that vector."""
        before = vector_of(event).stack or 0
        return (before & ~0xF if self.cpu.long_mode else before) - self.cpu.stack

    def is_in(self, event: Event) -> bool:
        """Is the CPU still in that vector's handler? Its return address is then on the stack."""
        depth, size = self.depth_below(event), 8 if self.cpu.long_mode else 4
        if not self.frame_bytes <= depth < 1 << 16:
            return False
        pushed = self.chart.recorder.read_virtual(self.cpu.stack + depth - self.frame_bytes, size)
        return int.from_bytes(pushed, "little") == event.at

    def stuck_in_service(self) -> Finding | None:
        if not self.last:
            return None
        if not self.cpu.halted and not self.cpu.interrupts_on and self.is_in(self.tail[0]):
            return Finding("handler-too-slow", "handler", "The handler does not return. The CPU is "
                           f"still in it, at {self.chart.name(self.cpu.at)}, with interrupts off.")
        waiting = ""
        if self.irq is None or not self.through_pic():
            if any(each >> 4 >= self.last.number >> 4 for each in self.chips.lapic.in_service):
                waiting = (f"Vector {max(self.chips.lapic.in_service):#04x} stays in service in "
                           "the local APIC. Write 0 to its EOI register, at offset 0xb0.")
        elif self.irq in self.chips.pic_of(self.irq).in_service:
            pic = self.chips.pic_of(self.irq)
            waiting = (f"{self.lane} stays in service in the {pic.name}. Write 0x20 to port "
                       f"{'0xa0, and then to port ' * (pic is self.chips.slave)}0x20.")
        elif self.irq > CASCADE_IRQ and min(self.chips.master.in_service, default=8) <= CASCADE_IRQ:
            waiting = (f"IRQ{min(self.chips.master.in_service)} stays in service in the master "
                       "8259, and holds back the slave. Write 0x20 to port 0x20 too.")
        if not waiting:
            return None
        if self.is_in(self.tail[0]):
            waiting += f" The CPU is still in the handler, at {self.chart.name(self.cpu.at)}."
        wrong = next((event.text for event in self.tail if event.kind == EOI), "")
        return Finding("no-eoi", "EOI", waiting + f" The handler sent only: {wrong}." * bool(wrong))

    def never_came_back(self) -> Finding | None:
        """`ret` in place of `iret` goes to the right place, but leaves interrupts off."""
        if not self.last or self.cpu.interrupts_on:
            return None
        left = self.depth_below(self.tail[0])
        nearby = abs(self.cpu.at - (self.last.at or 0)) <= NEARBY_BYTES
        word = 8 if self.cpu.long_mode else 4
        if left == self.frame_bytes - word or nearby and 0 < left < self.frame_bytes:
            return Finding("bad-return", "return", f"The CPU is back at "
                           f"{self.chart.name(self.cpu.at)}, but {left} bytes of the interrupt's "
                           "frame are still on the stack, and interrupts are off. The handler must "
                           "end in `iret`, not in `ret`.")
        return None

    def blocked_by(self) -> str:
        """The mask or the missing route that keeps the request from the CPU, or ""."""
        vector = self.chips.apic_vector(self.irq)
        if self.timer == "hpet" and not self.chips.hpet.interrupts:
            return "the HPET timer's interrupt is disabled (bit 2 of its configuration)"
        if self.timer in ("pit", "rtc") and self.chips.hpet.legacy:
            return f"the HPET's legacy route has taken {self.lane} from {TIMER_NAMES[self.timer]}"
        if vector is not None:
            return self.chips.lapic.blocks(vector)
        if self.irq is None:
            return "the APIC timer's entry is masked (bit 16 at offset 0x320)"
        reason, ioapic = self.chips.pic_blocks(self.irq), self.chips.ioapic
        if reason and any(entry != MASKED for entry in ioapic.entries):
            reason += f", and the I/O APIC masks pin {ioapic.pin_of(self.irq)}, where it arrives"
        return reason

    def silent_timer(self) -> Finding | None:
        history = [event for event in self.tail or self.chart.events if event.timer == self.timer]
        waits = any(event.kind not in (TAKE, TIMER) for event in history)
        if self.requests or waits or self.blocked_by():
            return None
        name = TIMER_NAMES[self.timer]
        if self.last and self.timer == "rtc" and self.irq in self.chips.high:
            return Finding("fires-once", "timer", "The RTC holds IRQ8 high until its register C is "
                           "read. Read that register in the handler.")
        set_again = any(event.kind == TIMER for event in history)
        if self.last and not self.chip.periodic and not set_again:
            return Finding("fires-once", "timer", f"{self.setting()}. It fired, and was not "
                           "set again. Choose a periodic mode, or set it in the handler.")
        return Finding("unknown", "timer", f"{self.setting()}. But {name} raised no request.")

    def undelivered(self) -> Finding:
        if reason := self.blocked_by():
            return Finding("masked", "controller", f"The request cannot reach the CPU: {reason}.")
        if self.ticks:
            return Finding("unknown", "", "The CPU took too few timer interrupts to judge them.")
        if not self.cpu.interrupts_on:
            return Finding("interrupts-off", "interrupt flag",
                           f"The request waits, but IF is 0. The CPU "
                           f"{'is halted' if self.cpu.halted else 'runs'} at "
                           f"{self.chart.name(self.cpu.at)}. " + (
                               "Look for a `cli` with no `sti` after it, or for saved flags that "
                               "lack IF." if self.last else "Run `sti` once the IDT is ready."))
        if self.chips.lapic.in_service or self.chips.master.in_service:
            return Finding("no-eoi", "EOI", "Another interrupt stays in service, and holds back "
                           "the timer's. Its handler must send an EOI.")
        return Finding("masked", "controller", "IF is 1 and no mask is set, but the request does "
                       "not reach this CPU. Check the destination and the delivery mode of its "
                       "APIC entry, and that the local APIC is enabled.")
