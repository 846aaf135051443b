"""The machine of tools/lab/machine.py, in v86. This file runs in the browser, in Pyodide.

`pc` is always an ExactPc of web/js/workbench/exact_pc.js.
"""

import json
import struct
from contextlib import nullcontext
from typing import Any, Callable, ContextManager, Iterator

from tools.lab.boot import Mistake
from tools.lab.build import failure, require_room_for
from tools.lab.catalog import LABS
from tools.lab.machine import (EXACT_INSTRUCTIONS, IOAPIC, IRQ7_DEVICE, KEYS, LOCAL_APIC, RETRACE,
                               SETUP_ADDRESS, TSC_HZ, Cpu, Setup, Write)
from tools.lab.timeline import EVENTS_DRAWN, Stack, Timeline, timeline_of
from tools.lab.verdict import Verdict, judge
from tools.timeline import events
from tools.timeline.events import Observation
from tools.timeline.folding import fold
from tools.timeline.svg import as_svg
from tools.timeline.text import sentence, time_of

CAPABILITIES = {EXACT_INSTRUCTIONS, IOAPIC, IRQ7_DEVICE, KEYS, LOCAL_APIC, RETRACE}
LONGEST_WAIT_S = 10  # of emulated time, where the judge sets no limit
# web/js/workbench/recorder.js gives one of these names, and then the fields in their order.
OBSERVATIONS: dict[str, Callable[..., Observation | Stack]] = {
    "Write": events.Write, "Line": events.Line, "ApicTimer": events.ApicTimer,
    "Vector": events.Vector, "Reset": events.Reset, "Stack": Stack}


class V86Machine:
    def __init__(self, pc: Any, kernel: bytes) -> None:
        self.kernel = kernel
        self._pc = pc

    def writes(self, until_s: float) -> list[Write]:
        if until_s == float("inf"):
            until_s = self._pc.now / TSC_HZ + LONGEST_WAIT_S
        words = self._pc.run(until_s * TSC_HZ).to_bytes()
        return [Write(*pair) for pair in struct.iter_unpack("<II", words)]

    def cpu(self) -> Cpu:
        return Cpu(**self._pc.state().to_py())

    def read_memory(self, address: int, size: int) -> bytes:
        return bytes(self._pc.memory.subarray(address, address + size).to_bytes())

    def press(self, *keys: str) -> None:
        for key in keys:
            self._pc.press(key)

    def source_line(self, address: int) -> str:
        return str(self._pc.sourceLine(address))

    def observations(self) -> Iterator[Observation | Stack]:
        for kind, *fields in json.loads(self._pc.recorder.asJson()):
            yield OBSERVATIONS[kind](*fields)


def for_the_page(timeline: Timeline, source_line: Callable[[int], str]) -> dict[str, Any]:
    """Events of web/js/workbench/timeline.js."""
    shown = [(event, f" (× {block.times})" * (block.times > 1))
             for block in fold(timeline.events, EVENTS_DRAWN) for event in block.events]
    return {"picture": as_svg(timeline.events, timeline.place, EVENTS_DRAWN, "", timeline.lanes,
                              listed=False),
            "rows": [{"time": time_of(event), "text": sentence(event, timeline.place) + times,
                      "isTrouble": event.trouble,
                      "place": "" if event.at is None else source_line(event.at)}
                     for event, times in shown]}


def report(verdict: Verdict, shown: dict[str, Any] | None = None) -> str:
    return json.dumps({"lines": verdict.lines(), "solved": verdict.solved,
                       "hasMistake": verdict.mistake is not None, "events": shown})


def check(name: str, kernel: Any, new_pc: Callable[[int, bool], Any]) -> str:
    """Judges a kernel with the lab's probe in it. `new_pc` takes an instruction's time in ns, and
    whether to record."""
    elf = kernel.to_bytes()

    def power_on(setup: Setup, is_recorded: bool = False) -> ContextManager[V86Machine]:
        pc = new_pc(2 ** setup.shift, is_recorded)
        numbers = setup.memory()
        pc.memory.subarray(SETUP_ADDRESS, SETUP_ADDRESS + len(numbers)).assign(numbers)
        return nullcontext(V86Machine(pc, elf))

    lab = LABS[name]
    try:
        require_room_for(elf)
    except Mistake as mistake:
        return report(Verdict(lab, mistake=mistake))
    lacks = {capability for part in lab.parts for capability in part.needs} - CAPABILITIES
    verdict = judge(lab, power_on, lacks)
    if not verdict.failed_boot:
        return report(verdict)
    with power_on(verdict.failed_boot[0], is_recorded=True) as machine:
        timeline = timeline_of(verdict, lambda _: nullcontext(machine))
    return report(verdict, for_the_page(timeline, machine.source_line) if timeline.events else None)


def refuse(name: str, source: str) -> str:
    """The verdict on an answer whose `source` does not compile; or, with "", does not link."""
    return report(Verdict(LABS[name], mistake=Mistake(*failure(source))))
