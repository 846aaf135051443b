"""`make check`: runs the self-test with no window, prints a table and writes it all as JSON.

The exit status is 0 if it passed, 1 if a check failed or the self-test did not finish, and 2 for
bad arguments or a bad boot option.
"""

import argparse
import json
import shlex
import sys
import time
from pathlib import Path

from tools.emulators.qemu import Machine, Qemu
from tools.records import Report, as_json, parse_fields, print_table
from tools.emulators.run import parse_exact, video_for

POLL_S = 0.2
SILENCE_S = 90  # the kernel writes a record in each of its seconds


def follow(qemu: Qemu) -> Report:
    """Waits for the end of the run. A soak may take a day, so only silence is given up on."""
    lines: list[str] = []
    unfinished, heard = b"", time.monotonic()
    with open(qemu.serial, "rb") as serial:
        while time.monotonic() - heard < SILENCE_S:
            ended = qemu.process.poll() is not None
            *whole, unfinished = (unfinished + serial.read()).split(b"\n")
            for line in (raw.decode(errors="replace") for raw in whole):
                heard = time.monotonic()
                lines.append(line + "\n")
                ended = ended or line.startswith("done ")
                if line.startswith("soak "):
                    print("{percent:5}%  {name}: {detail}".format(**parse_fields(line)), flush=True)
            if ended:
                break
            time.sleep(POLL_S)
    return Report("".join(lines))


def check(machine: Machine, destination: Path) -> int:
    if "-serial" in shlex.split(machine.hardware):
        raise RuntimeError("HARDWARE may not hold -serial: make check reads the report from COM1")
    with Qemu(machine) as qemu:
        report = follow(qemu)
    destination.write_text(json.dumps(as_json(report), indent=1) + "\n")
    if not report.lines:
        print("error: the serial port gave no report, so the kernel did not start")
    status = print_table(report, sys.stdout)
    print(f"Wrote {destination}")
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", type=Path)
    parser.add_argument("json", type=Path)
    parser.add_argument("--options", default="")
    parser.add_argument("--exact", default="")
    parser.add_argument("--hardware", default="")
    arguments = parser.parse_args()
    arguments.json.unlink(missing_ok=True)  # an old verdict must not pass for this one
    options = f"{arguments.options} screen=selftest seconds=0.1"  # the run waits for the checks
    try:
        return check(Machine(arguments.kernel, options, shift=parse_exact(arguments.exact),
                             video=video_for(arguments.hardware), hardware=arguments.hardware),
                     arguments.json)
    except (RuntimeError, TimeoutError) as problem:
        print(problem, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
