"""Compiles an answer and links it into the tiny kernel. mk/lab.mk has compiled everything else."""

import codecs
import os
import subprocess
from pathlib import Path
from typing import Sequence

from tools.lab.boot import require
from tools.lab.catalog import ROOT
from tools.lab.includes import require_own_work
from tools.lab.lab import Lab
from tools.lab.linking import STAND_INS, linking

# Work in progress may have warnings, except for those that always mean a crash.
STUDENT_FLAGS = ["-Wno-error", "-Werror=implicit-function-declaration", "-Werror=return-type",
                 "-Wno-missing-prototypes"]
# labs/course/probe.c reports an index outside its array. That call never returns, so the compiler
# saves no more registers for it, which would hide a mistake in a student's switch of stacks.
CHECKED_INDEXES = ["-fsanitize=bounds", "-fno-sanitize-recover=bounds"]
# Only the gaps between variables are wanted from this sanitizer. See labs/course/probe_guards.c.
GUARDS = ["-fsanitize=kernel-address", "--param=asan-globals=1",
          *(f"--param=asan-{check}=0"
            for check in ("instrument-reads", "instrument-writes", "memintrin", "stack"))]


def failure(source: str) -> tuple[str, str]:
    """The observation and the hint if `source` does not compile; or, with "", if linking fails."""
    if source:
        return f"{source} does not compile", "start with the first error, above"
    return ("the kernel does not link",
            "do your files define each function of the task, spelt so and not as static, and call "
            "only what the task offers? Of the C library there is only memcpy, memmove, "
            "memset and memcmp. NASM exports only what is declared `global`.")


class Builder:
    def __init__(self, build: Path, output: Path) -> None:
        """`build` is make's $(BUILD), and `output` gets the answer's objects and kernel."""
        self._objects = build.resolve() / "obj"
        self._compile = (build / "stamps/lab-compile").read_text().splitlines()
        self._link = (build / "stamps/lab-link").read_text().splitlines()
        self._output = output.resolve()
        self.tool_prefix = self._compile[0].removesuffix("gcc")
        self.messages = ""  # from the compiler and the linker, for the student

    def kernel(self, lab: Lab, sources: Sequence[Path], with_probe: bool) -> Path:
        """Returns the kernel to check, or else the kernel that shows the sprite."""
        self._output.mkdir(parents=True, exist_ok=True)
        answers = [self._object(source, with_probe) for source in sources]
        rest, wrapped = linking(lab, with_probe)
        kernel = self._output / ("probe.elf" if with_probe else "demo.elf")
        require(self._run(*self._link, *(f"-Wl,--wrap={name}" for name in wrapped), "-o", kernel,
                          *(self._objects / Path(source).with_suffix(".o") for source in rest),
                          *answers, "-lgcc", *["-Tlabs/course/probe.ld"] * with_probe),
                *failure(""))
        return kernel

    def _object(self, source: Path, with_probe: bool) -> Path:
        name = f"./{source}" if str(source).startswith(("-", "@")) else str(source)  # no flag
        if source.suffix.lower() == ".asm":
            output = self._output / "student-asm.o"
            command = ["nasm", "-f", "elf32", "-g", "-F", "dwarf"]
            name = self._without_byte_order_mark(name)
        else:
            output = self._output / "student.o"
            command = [*self._compile, *STUDENT_FLAGS, "-pipe", "-c", "-x", "c"]
            command += (CHECKED_INDEXES + GUARDS) * with_probe
        is_compiled = self._run(*command, name, "-o", output)
        self.messages = self.messages.replace(name, str(source))
        # With -MG, the rule also lists a file that is missing.
        rule = subprocess.run([*command, "-M", "-MG", name], cwd=ROOT, stdin=subprocess.DEVNULL,
                              capture_output=True).stdout
        require_own_work(source, os.fsdecode(rule))
        require(is_compiled, *failure(str(source)))
        if with_probe:
            subprocess.run([f"{self.tool_prefix}objcopy", output,
                            *(f"--redefine-sym={old}={new}" for old, new in STAND_INS.items())],
                           cwd=ROOT, check=True)
        return output

    def _without_byte_order_mark(self, name: str) -> str:
        """Windows' editors may start a file with this mark. GCC skips it, but NASM needs a copy."""
        text = (ROOT / name).read_bytes()
        if not text.startswith(codecs.BOM_UTF8):
            return name
        copy = self._output / "unmarked" / Path(name).name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(text.removeprefix(codecs.BOM_UTF8))
        return str(copy)

    def _run(self, *command: str | Path) -> bool:
        result = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, errors="replace",
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.messages += result.stdout
        return result.returncode == 0
