"""`make doctor`."""

import argparse
import math
import re
import sys
import time
from pathlib import Path

from tools.doctor import report
from tools.doctor.chart import Chart
from tools.doctor.examination import diagnose
from tools.doctor.patient import admit
from tools.emulators.qemu import scratch_folder
from tools.timeline.places import Places
from tools.timeline.recorder import Recorder

QUIET_S = 2  # of the host's time, between two lines of progress


def parse_hz(text: str) -> float | None:
    """As in the boot options, a comma is a decimal point, unless it may mark thousands."""
    if not text.strip():
        return None
    if re.search(r",\d{3}(?!\d)", text):
        raise RuntimeError(f"HZ={text}: that comma has two meanings. Write HZ=1000 or HZ=18.206")
    try:
        hz = float(text.lower().strip().removesuffix("hz").replace(",", "."))
    except ValueError:
        hz = math.nan
    if not 0 < hz < math.inf:
        raise RuntimeError(f"HZ={text}: give the ticks in a second, as in HZ=100 or HZ=18.2")
    return hz


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for doctor.json and timeline.svg")
    parser.add_argument("--kernel", default="")
    parser.add_argument("--hz", default="")
    parser.add_argument("--hardware", default="")
    arguments = parser.parse_args()
    results, picture = arguments.folder / "doctor.json", arguments.folder / "timeline.svg"
    for old in results, picture:  # After an error, they would seem to be about this kernel.
        old.unlink(missing_ok=True)
    if not arguments.kernel:
        raise RuntimeError("Name the kernel, as in: make doctor KERNEL=my.elf")
    wanted_hz = parse_hz(arguments.hz)
    spoke_at = time.monotonic()

    def progress() -> None:
        nonlocal spoke_at
        if time.monotonic() - spoke_at > QUIET_S:
            print(f"  {report.progress(chart)}", file=sys.stderr, flush=True)
            spoke_at = time.monotonic()

    with scratch_folder() as folder:
        patient = admit(Path(arguments.kernel), arguments.hardware, Path(folder))
        print(f"Examining {arguments.kernel}, {patient.kind}.", flush=True)
        with Recorder(patient.machine) as recorder:
            chart = Chart(recorder, Places(patient.elf), patient.uefi, wanted_hz)
            recorder.meanwhile = progress
            diagnosis = diagnose(chart)
            print(f"\n{report.text(diagnosis)}")
        results.write_text(report.as_json(diagnosis))
        picture.write_text(report.picture(diagnosis), encoding="utf-8")
    print(f"Wrote {results} and {picture}.")
    return diagnosis.finding.cause != "none"


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (RuntimeError, OSError) as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit(130)
