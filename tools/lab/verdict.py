"""Takes an answer through all the boots and parts of its lab."""

import secrets
from dataclasses import dataclass, field
from typing import Callable, Collection, ContextManager

from tools.lab.boot import Boot, Mistake
from tools.lab.lab import Lab
from tools.lab.machine import Machine, Setup

PowerOn = Callable[[Setup], ContextManager[Machine]]


@dataclass
class Verdict:
    lab: Lab
    passed: list[str] = field(default_factory=list)  # the names of the parts
    unchecked: dict[str, str] = field(default_factory=dict)  # a part, and the missing capability
    seen: list[str] = field(default_factory=list)  # what went right before the first mistake
    printed: list[str] = field(default_factory=list)  # by the answer itself
    mistake: Mistake | None = None  # the first one
    failed_boot: tuple[Setup, list[int]] | None = None  # its boot, and the parts judged there

    @property
    def solved(self) -> bool:
        return len(self.passed) == len(self.lab.parts)

    def lines(self) -> list[str]:
        """What the student reads."""
        lines = [f"ok: {line}" for line in self.seen]
        lines += [f"printed: {line}" for line in self.printed]
        if self.mistake:
            lines += [f"observed: {self.mistake.observed}", f"hint:     {self.mistake.hint}"]
        lines += [f"not checked: {part}, because this machine has no {capability}"
                  for part, capability in self.unchecked.items()]
        to_do = [part.name for part in self.lab.parts
                 if part.name not in self.passed and part.name not in self.unchecked]
        return lines + [f"parts:    {len(self.passed)} of {len(self.lab.parts)}"
                        + (f". Still to do: {'; '.join(to_do)}" if to_do else "")]


def lost_with(lab: Lab, index: int) -> range:
    """A part, and the parts that rest on it."""
    return range(index, index + 1 if lab.parts[index].separate else len(lab.parts))


def judge_boot(verdict: Verdict, boot: Boot, wanted: list[int]) -> int | None:
    """Judges the wanted parts, and returns the index of the first one that fails."""
    failed, mistake = wanted[0], None
    try:
        boot.step("booted", "before any of your code ran", "is a very large array in the way?")
        for failed in wanted:
            verdict.lab.parts[failed].judge(boot)
    except Mistake as found:
        mistake = found
    if not verdict.mistake:
        verdict.seen += [line for line in boot.seen if line not in verdict.seen]
        verdict.mistake = mistake
        verdict.failed_boot = (boot.setup, wanted[:wanted.index(failed) + 1]) if mistake else None
    return failed if mistake else None


def printed_in(lab: Lab, power_on: PowerOn, setup: Setup, wanted: list[int]) -> list[str]:
    """Repeats a boot with the answer's `print` at work, and throws that boot's verdict away."""
    with power_on(setup._replace(prints=True)) as machine:
        boot = Boot(machine, setup)
        judge_boot(Verdict(lab), boot, wanted)
    return boot.printed


def judge(lab: Lab, power_on: PowerOn, lacks: Collection[str] = (),
          marks: bool = True) -> Verdict:
    """`power_on` boots the answer's kernel, on a machine that has every capability except those in
    `lacks`. Without `marks`, the first mistake ends the work, and no part counts as passed."""
    verdict = Verdict(lab)
    indexes = range(len(lab.parts))
    for index, part in enumerate(lab.parts):
        for capability in sorted(set(part.needs) & set(lacks)):
            for lost in lost_with(lab, index):
                verdict.unchecked.setdefault(lab.parts[lost].name, capability)
    wanted = [index for index in indexes if lab.parts[index].name not in verdict.unchecked]
    to_repeat = None  # the last boot that tried to print, up to the first mistake

    for setup in lab.setups:
        while here := [i for i in wanted if setup in (lab.parts[i].setups or lab.setups)]:
            chosen = setup._replace(left_out=sum(1 << i for i in indexes if i not in here),
                                    seal=secrets.token_hex(4))
            with power_on(chosen) as machine:
                boot, is_told = Boot(machine, chosen), not verdict.mistake
                failed = judge_boot(verdict, boot, here)
            if is_told and (boot.tried_to_print or boot.printed):
                to_repeat = chosen, here
            if failed is None:
                break
            wanted = [i for i in wanted if marks and i not in lost_with(lab, failed)]
            if not any(index > failed and index in here for index in wanted):
                break
    if to_repeat:
        verdict.printed = printed_in(lab, power_on, *to_repeat)
    if wanted and not verdict.mistake and len(lab.setups) > 1:
        verdict.seen.append(f"all that holds in {len(lab.setups)} boots, with different numbers")
    verdict.passed = [lab.parts[index].name for index in wanted]
    return verdict
