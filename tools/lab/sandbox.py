"""Runs a program that reads an answer: always within limits, and confined by bubblewrap if asked.

A compiler opens any file that a source names, and quotes it in its messages. So a confined program
gets a file system that holds only the system's programs and the files that it is given.
"""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from tools.lab.catalog import ROOT

# The limits for each program. docs/labs.md states them.
CPU_S = 5
WAIT_S = 60  # for a program that waits, and so uses no CPU time
MEMORY_MB = 400
FILE_MB = 16

# The shell counts memory in KB, and a file in blocks of 512 bytes. macOS cannot limit memory.
LIMITED = ["sh", "-c", f"ulimit -c 0; ulimit -t {CPU_S + 1}; ulimit -S -t {CPU_S}; "
           f'ulimit -f {FILE_MB * 2048}; ulimit -v {MEMORY_MB * 1024} 2>/dev/null; exec "$@"', "sh"]
# How the tools tell that they have reached a limit.
SIGNS = {f"{CPU_S} s of CPU time": "CPU time limit exceeded|Cputime limit exceeded",
         f"{MEMORY_MB} MB of memory": "out of memory|memory exhausted",
         f"{FILE_MB} MB for one file": "File ?size limit exceeded|File too large"}
# Linux kills a program when the whole computer has run out of memory.
KILLED = "fatal error: Killed signal terminated program|terminated with signal 9"
LAST_WORDS = 2000  # characters
SHELLS_SIGNAL_BASE = 128  # Bubblewrap adds this to the signal that ended a program.

BUBBLEWRAP = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
# The folders of an installation, such as /usr, that a toolchain needs.
TOOL_FOLDERS = ["bin", "include", "lib", "lib32", "lib64", "libexec", "i?86-*", "x86_64-*"]
NAMESPACES_ADVICE = (
    "It needs user namespaces. Ubuntu 24.04 and later forbid them through AppArmor, and `sudo "
    "sysctl kernel.apparmor_restrict_unprivileged_userns=0` allows them until the next restart. "
    "If a container forbids them, mark outside it")


class Ran(NamedTuple):
    succeeded: bool
    output: str
    limit: str = ""  # the one that stopped it, as in "5 s of CPU time"


def require_disk_space(folder: Path) -> None:
    """A full disk cuts a tool's output short, and that would look like a mistake in the answer."""
    if shutil.disk_usage(folder).free < FILE_MB << 20:
        raise RuntimeError(f"The disk that holds {folder.parent} is full.")


def confined(program: str, folder: Path, readable: Mapping[Path, Path]) -> list[str | Path]:
    """The start of a command that can write only in `folder`. `readable` maps the path at which
    the program sees a file to the file."""
    installations = {Path("/"), Path("/usr")}
    if found := shutil.which(program):
        installations |= {Path(found).absolute().parent.parent, Path(found).resolve().parent.parent}
    system = [path for top in sorted(installations) for name in TOOL_FOLDERS
              for path in top.glob(name)]
    command: list[str | Path] = [*BUBBLEWRAP, "--dev-bind", "/dev/null", "/dev/null"]
    for path in [*system, Path("/etc/alternatives"), Path("/etc/ld.so.cache")]:
        command += ["--ro-bind-try", path, path]
    command += ["--tmpfs", ROOT, "--bind", folder, folder]
    for seen_at, file in readable.items():
        command += ["--ro-bind", file, seen_at]
    return [*command, "--remount-ro", ROOT, "--remount-ro", "/", "--chdir", ROOT, "--"]


def run(command: Sequence[str | Path], folder: Path,
        readable: Mapping[Path, Path] | None = None) -> Ran:
    """Runs in the project's top folder. With `readable`, the program is confined. A RuntimeError
    means that the computer failed, so nothing is known about the answer."""
    environment = {"PATH": os.environ["PATH"], "TMPDIR": str(folder), "LC_ALL": "C.UTF-8"}
    if readable is None:
        environment = {**os.environ, **environment}
    else:
        command = [*confined(str(command[0]), folder, readable), *command]
    # Unlike a pipe, a file is subject to the limit on size.
    with tempfile.TemporaryFile(dir=folder) as log:
        process = subprocess.Popen([*LIMITED, *command], cwd=ROOT, env=environment, stdout=log,
                                   stderr=log, stdin=subprocess.DEVNULL, start_new_session=True)
        try:
            status = process.wait(WAIT_S)
        except subprocess.TimeoutExpired:
            raise RuntimeError(f"A build tool did not end within {WAIT_S} s. Is this computer too "
                               "busy, or does the answer include a pipe or a terminal?") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        log.seek(0)
        output = log.read().decode(errors="replace")
        require_disk_space(folder)
    if status and output.startswith("bwrap: "):
        raise RuntimeError(output.strip())
    if status in (-signal.SIGKILL, SHELLS_SIGNAL_BASE + signal.SIGKILL) or (
            status and re.search(KILLED, output[-LAST_WORDS:])):
        raise RuntimeError("A build tool was killed. Has this computer run out of memory?")
    return Ran(status == 0, output, limit_reached(status, output) if status else "")


def limit_reached(status: int, output: str) -> str:
    """GCC reports the end of a program that it started. Other tools end by the signal itself."""
    last_words = output[-LAST_WORDS:]
    for number in (signal.SIGXCPU, signal.SIGXFSZ):
        if status in (-number, SHELLS_SIGNAL_BASE + number):
            last_words = str(signal.strsignal(number))
    return next((limit for limit, sign in SIGNS.items() if re.search(sign, last_words)), "")


def confinement_problem() -> str | None:
    """Why this computer cannot confine an answer, or None if it can."""
    if not shutil.which(BUBBLEWRAP[0]):
        return "bubblewrap (bwrap) is not installed; on Linux, `make setup lab` installs it"
    with tempfile.TemporaryDirectory(prefix="timer18-lab-") as folder:
        require_disk_space(Path(folder))
        try:
            ran = run(["true"], Path(folder).resolve(), {})
        except RuntimeError as refusal:
            ran = Ran(False, str(refusal))
    if ran.succeeded:
        return None
    return f"bubblewrap does not work here: {ran.output.strip().rstrip('.')}. {NAMESPACES_ADVICE}"
