"""Compiles an answer and links it into the tiny kernel. mk/lab.mk has compiled everything else."""

import os
import re
from pathlib import Path
from typing import Sequence

from tools.lab import sandbox
from tools.lab.boot import require
from tools.lab.catalog import ROOT
from tools.lab.includes import own_headers, require_own_work
from tools.lab.lab import Lab
from tools.lab.linking import HEADERS, STAND_INS, linking
from tools.lab.machine import KERNEL_MEMORY
from tools.lab.saved_text import plain_text
from tools.lab.symbols import end_of_memory

# docs/labs.md states these limits, and those of sandbox.py.
SOURCE_MB = 1
KERNEL_BYTES = 6 << 20  # The kernel must end below SETUP_ADDRESS.
CHARACTERS_SHOWN = 20_000  # of one tool's messages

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


def require_within_limits(ran: sandbox.Ran, doing: str) -> None:
    require(not ran.limit, f"{doing} needs more than {ran.limit}",
            "does a macro, a repetition or an included file never end, or is an array huge?")


def require_room_for(kernel: bytes) -> None:
    size = end_of_memory(kernel) - KERNEL_MEMORY.start
    require(size <= KERNEL_BYTES, f"the kernel needs {size:,} bytes of memory, and the limit is "
            f"{KERNEL_BYTES:,}", "is an array far larger than it needs to be?")


def printable(text: str) -> str:
    """An answer can put any character into a message, and a terminal obeys control characters."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


class Builder:
    def __init__(self, build: Path, output: Path, confine: bool = False) -> None:
        """`build` is make's $(BUILD), and `output` gets the answer's objects and kernel. With
        `confine`, each tool sees only `output` and the files that its own step needs."""
        self._objects = build.resolve() / "obj"
        # The map would shorten each path that starts as the checkout's does, even that of an answer
        # in timer18_work/ beside timer18/. gdb would then not find the answer's source.
        self._compile = [word for word in (build / "stamps/lab-compile").read_text().splitlines()
                         if not word.startswith("-ffile-prefix-map=")]
        self._link = (build / "stamps/lab-link").read_text().splitlines()
        self._output = output.resolve()
        self._confine = confine
        self._tool_prefix = self._compile[0].removesuffix("gcc")
        self.messages = ""  # from the compiler and the linker, for the student
        self.has_kernel = False

    def kernel(self, lab: Lab, sources: Sequence[Path], with_probe: bool) -> Path:
        """Returns the kernel to check, or else the kernel that shows the sprite."""
        self._output.mkdir(parents=True, exist_ok=True)
        answers = [self._object(source, with_probe) for source in sources]
        rest, wrapped = linking(lab, with_probe)
        objects = [self._objects / Path(source).with_suffix(".o") for source in rest]
        kernel = self._output / ("probe.elf" if with_probe else "demo.elf")
        # The linker's plugin would start the compiler, with options taken from the answer's object.
        linked = self._run([*self._link, "-fno-use-linker-plugin", "-o", kernel,
                            *(f"-Wl,--wrap={name}" for name in wrapped), *objects, *answers,
                            "-lgcc", *["-Tlabs/course/probe.ld"] * with_probe],
                           {file: file for file in [*objects, *ROOT.glob("labs/*/*.ld")]})
        self._tell(linked.output)
        require_within_limits(linked, "linking")
        require(linked.succeeded, *failure(""))
        require_room_for(kernel.read_bytes())
        self.has_kernel = True
        return kernel

    def source_line(self, kernel: Path, address: int) -> str:
        """As in "pit.c:12", or "" if the line of that instruction is not known."""
        found = self._run([f"{self._tool_prefix}addr2line", "--basenames", "--inlines", "-e",
                           kernel, hex(address)], {})
        line = found.output.strip().rpartition("\n")[2].partition(" (discriminator")[0]
        return printable(line) if found.succeeded and "?" not in line else ""

    def _object(self, source: Path, with_probe: bool) -> Path:
        file = ROOT / source
        require(not (self._confine and file.is_symlink()), f"{source} is a symbolic link",
                "a link can lead to someone else's file: can you hand in the file itself?")
        require(file.stat().st_size <= SOURCE_MB << 20, f"{source} is larger than {SOURCE_MB} MB",
                "is it the right file?")
        name = f"./{source}" if str(source).startswith(("-", "@")) else str(source)  # no flag
        name = self._as_plain_text(name)
        # A tool must be told where the answer's own headers are, because it may be given a copy.
        beside = "labs" if self._confine else file.parent
        if source.suffix.lower() == ".asm":
            output = self._output / "student-asm.o"
            command = ["nasm", "-f", "elf32", "-g", "-F", "dwarf", f"-I{beside}/"]
        else:
            output = self._output / "student.o"
            command = [*self._compile, *STUDENT_FLAGS, f"-iquote{beside}", "-pipe", "-c", "-x", "c"]
            command += (CHECKED_INDEXES + GUARDS) * with_probe
        readable = {header: header for pattern in HEADERS for header in ROOT.glob(pattern)}
        if self._confine:  # The answer appears where its student wrote it.
            readable |= {ROOT / "labs" / header.name: header for header in own_headers(file)}
            readable[ROOT / "labs" / source.name] = (ROOT / name).resolve()
            name = f"labs/{source.name}"
        compiled = self._run([*command, name, "-o", output], readable)
        self._tell(compiled.output.replace(name, str(source)))
        require_within_limits(compiled, f"compiling {source}")
        # With -MG, the rule also lists a file that is missing.
        rule = self._output / "student.d"
        rule.write_bytes(b"")
        require_within_limits(self._run([*command, "-M", "-MG", "-MF", rule, name], readable),
                              f"compiling {source}")
        require_own_work(source, os.fsdecode(rule.read_bytes()) if rule.exists() else "")
        require(compiled.succeeded, *failure(str(source)))
        if with_probe:
            renames = (f"--redefine-sym={old}={new}" for old, new in STAND_INS.items())
            renamed = self._run([f"{self._tool_prefix}objcopy", output, *renames], {})
            self._tell(renamed.output)
            require_within_limits(renamed, "linking")
            require(renamed.succeeded, *failure(""))
        return output

    def _as_plain_text(self, name: str) -> str:
        """The name of the file itself, or of a copy that the tools can read."""
        saved = (ROOT / name).read_bytes()
        if (text := plain_text(saved)) == saved:
            return name
        copy = self._output / "plain" / Path(name).name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(text)
        return str(copy)

    def _run(self, command: Sequence[str | Path], readable: dict[Path, Path]) -> sandbox.Ran:
        return sandbox.run(command, self._output, readable if self._confine else None)

    def _tell(self, output: str) -> None:
        self.messages += printable(output[:CHARACTERS_SHOWN])
        if len(output) > CHARACTERS_SHOWN:
            self.messages += "\n(The rest of these messages is left out.)\n"
