"""Builds an answer and judges it in QEMU."""

from functools import partial
from pathlib import Path
from typing import Sequence

from tools.lab.boot import Mistake
from tools.lab.build import Builder
from tools.lab.lab import Lab
from tools.lab.qemu_machine import power_on
from tools.lab.verdict import Verdict, judge


def check(lab: Lab, sources: Sequence[Path], builder: Builder, marks: bool = True) -> Verdict:
    try:
        kernel = builder.kernel(lab, sources, with_probe=True)
    except Mistake as mistake:
        return Verdict(lab, mistake=mistake)
    return judge(lab, partial(power_on, kernel, builder.source_line), marks=marks)
