"""`make lab` and its kin: build a kernel with the student's code in it, and judge it or run it."""

import argparse
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from tools.lab.boot import Mistake
from tools.lab.build import Builder
from tools.lab.catalog import COURSE, chosen_labs, find
from tools.lab.check import check
from tools.lab.debugging import can_replay, debug_failure
from tools.lab.handin import hand_in
from tools.lab.lab import Lab
from tools.lab.marking import check_apart, confinement_problem
from tools.lab.recording import tell_timeline
from tools.lab.reset import reset
from tools.lab.verdict import Verdict
from tools.lab.watching import run_watched

HEADLESS_S = 3


def list_labs() -> str:
    rows = [("", "", "lesson", "parts", "you edit")]
    rows += [(f"make lab N={lab.name}", lab.title, str(lab.lesson), str(len(lab.parts)),
              " ".join(lab.files)) for lab in COURSE]
    return "\n".join("  {:<24}{:<27}{:>6}{:>7}  {}".format(*row) for row in rows)


def sources_of(lab: Lab, chosen: Path | None) -> list[Path]:
    """FILE= is a folder of answers, or an answer. A lab's second file lies beside its first."""
    files = [Path(file) for file in lab.files]
    if chosen is None:
        return files
    if chosen.is_dir():
        return [chosen / file.name for file in files]
    if len(files) == 1:
        return [chosen]
    return [chosen if chosen.suffix.lower() == file.suffix else chosen.with_suffix(file.suffix)
            for file in files]


def builder_for(lab: Lab) -> Builder:
    build = Path(os.environ["BUILD"])
    return Builder(build, build / "labs" / lab.name)


def picture_of(lab: Lab) -> Path:
    return Path(os.environ["BUILD"], "labs", lab.name, "timeline.svg")


def check_and_tell(lab: Lab, sources: list[Path], confine: bool = False,
                   with_timeline: bool = False) -> Verdict:
    print(f"Lab {lab.name}, {lab.title}: {' and '.join(map(str, sources))}", flush=True)
    verdict, messages = check_apart(lab, sources, confine)
    print(messages, end="", file=sys.stderr, flush=True)
    for line in verdict.lines():
        print(f"  {line}", flush=True)
    same_file = "" if sources == sources_of(lab, None) else ", with the same FILE="
    if with_timeline:
        tell_timeline(verdict, sources, picture_of(lab))
        if can_replay(verdict):
            print(f"To stop in gdb before this failure: make lab-debug N={lab.name}{same_file}")
    if not verdict.solved:
        print(f"Lab {lab.name} is not solved yet.")
        return verdict
    solutions = ", ".join(file for file in lab.solutions if Path(file).exists())
    print(f"Lab {lab.name} is solved." + (solutions and f" Compare yours with {solutions}."))
    print(f"To see your code move the sprite: make lab-run N={lab.name}{same_file}")
    return verdict


def mark(lab: Lab, sources: list[Path], confine: bool) -> tuple[str, int]:
    """The result, and how many parts passed."""
    if absent := [str(source) for source in sources if not source.is_file()]:
        print(f"Lab {lab.name} is missing: there is no file with exactly the name {absent[0]}.",
              file=sys.stderr, flush=True)
        return "missing", 0
    with redirect_stdout(sys.stderr):
        verdict = check_and_tell(lab, sources, confine)
    return "pass" if verdict.solved else "fail", len(verdict.passed)


def score(folder: Path | None) -> None:
    """Standard output gets only the records. Standard error gets what `make lab` would say, and
    then a table."""
    labs = chosen_labs()
    problem = confinement_problem() if folder else None
    if problem:
        print(f"The answers are not confined, because {problem}. An answer can read your files, "
              "and show them in its feedback.", file=sys.stderr)
    solved, rows = 0, [("lab", "result", "parts", "of")]
    for lab in labs:
        result, parts = mark(lab, sources_of(lab, folder), confine=bool(folder) and not problem)
        solved += result == "pass"
        print(f"lab name={lab.name} result={result} parts={parts} of={len(lab.parts)}", flush=True)
        rows.append((lab.name, result, str(parts), str(len(lab.parts))))
    print("", *("  {:<14}{:<8}{:>6}{:>4}".format(*row) for row in rows), "", sep="\n",
          file=sys.stderr, flush=True)
    print(f"score passed={solved} total={len(labs)}")


def show_kernel(lab: Lab, sources: list[Path]) -> Path:
    """Builds the demo with the student's code in it."""
    builder = builder_for(lab)
    try:
        return builder.kernel(lab, sources, with_probe=False)
    except Mistake as mistake:
        sys.exit(f"{mistake.observed}: {mistake.hint}")
    finally:
        print(builder.messages, end="", file=sys.stderr, flush=True)


def run_command(kernel: Path, mode: str, more_hardware: str = "") -> list[str]:
    """Boots the kernel as `make run` or `make debug` would."""
    return [sys.executable, "-m", "tools.emulators.run", str(kernel), mode,
            f"--options={os.environ['TIMER18_OPTIONS']}", f"--exact={os.environ['TIMER18_EXACT']}",
            f"--hardware={more_hardware}{os.environ['TIMER18_HARDWARE']}"]


def debug(lab: Lab, sources: list[Path]) -> int:
    """Boots the first check that fails, or the demo if none does."""
    builder = builder_for(lab)
    verdict = check(lab, sources, builder, marks=False)
    if can_replay(verdict):
        print(builder.messages, end="", file=sys.stderr, flush=True)
        return debug_failure(verdict, sources, builder)
    kernel = show_kernel(lab, sources)
    print("QEMU cannot replay the check of typed keys," if verdict.mistake else "No check fails,",
          "so this boots the demo.", flush=True)
    os.execv(sys.executable, run_command(kernel, "--debug"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goal", choices=["lab", "lab-run", "lab-debug", "lab-score", "lab-reset",
                                         "handin"])
    parser.add_argument("--lab", default="", help="its name; without one, list the labs")
    parser.add_argument("--file", default="", help="an answer, or a folder of them, not in labs/")
    arguments = parser.parse_args()
    typed = arguments.lab.strip()
    chosen = Path(os.path.expanduser(arguments.file)) if arguments.file else None

    if arguments.goal in ("lab-score", "handin") and chosen and not chosen.is_dir():
        sys.exit(f'FILE="{chosen}" is not a folder of answers.')
    if arguments.goal == "lab-score":
        return score(chosen)
    if arguments.goal == "handin":
        return hand_in([(lab, sources_of(lab, chosen)) for lab in chosen_labs()],
                       Path(os.environ["BUILD"], "handin.zip"))
    if not typed and arguments.goal == "lab":
        return print(f"Fill in a lab's file, then check it (docs/labs.md):\n{list_labs()}")
    if not typed:
        sys.exit(f"Name a lab, as in: make {arguments.goal} N=pit. The labs are:\n{list_labs()}")
    lab = find(typed)
    if lab is None:
        sys.exit(f'There is no lab N="{typed}". The labs are:\n{list_labs()}')
    sources = sources_of(lab, chosen)
    if arguments.goal == "lab-reset":
        if chosen and not chosen.exists():
            sys.exit(f'There is no file or folder "{chosen}" to put the task in.')
        return reset(lab, sources)
    for source in sources:
        if not source.is_file():
            sys.exit(f'There is no file "{source}" to check.'
                     + ("" if chosen else f" To get the task back: make lab-reset N={lab.name}"))
    if arguments.goal == "lab-debug":
        sys.exit(debug(lab, sources))
    if arguments.goal == "lab-run":
        kernel = show_kernel(lab, sources)
        sys.exit(run_watched(lambda log: run_command(kernel, f"--seconds={HEADLESS_S}", f"{log} "),
                             kernel, builder_for(lab), picture_of(lab)))
    if not check_and_tell(lab, sources, with_timeline=True).solved:
        sys.exit(1)


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, OSError) as problem:  # QEMU or a file failed; the answer is not at fault
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit(130)
