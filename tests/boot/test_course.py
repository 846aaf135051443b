"""The course as students and instructors use it: the list, marks, lab-reset and the handout."""

import csv
import json
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.boot.support import ROOT, make, precompiled, users_environment
from tests.labs.answers import edited, save, solution
from tools.lab.build import Builder
from tools.lab.catalog import COURSE, LABS, blank_of, find
from tools.lab.check import check
from tools.lab.marking import confinement_problem
from tools.records import Report


def records(output):
    return Report("boot version=\n" + output)


def unpacked(archive, folder):
    with tarfile.open(archive) as tar:
        assert {name.partition("/")[0] for name in tar.getnames()} == {archive.name[:-7]}
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    return folder / archive.name[:-7]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    make("handout", "source", precompiled(folder))
    return folder


@pytest.fixture(scope="module")
def handout(build, tmp_path_factory):
    """A student's copy of the handout, and a function that runs make in it."""
    archive = next(build.glob("timer18-course-*.tar.gz"))
    top = unpacked(archive, tmp_path_factory.mktemp("a student"))
    return top, lambda *goals, **options: make("-C", str(top), "BUILD=build", *goals, **options)


@pytest.fixture(scope="module")
def solutions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solutions")
    for lab in COURSE:
        save(solution(lab.name), folder)
    return folder


def test_the_list_and_the_manuals_have_the_labs_in_order(build):
    listed = re.findall(r"make lab N=(\w+) .* (\d+) +(\d+)  labs/",
                        make("lab", f"BUILD={build}").stdout)
    assert listed == [(lab.name, str(lab.lesson), str(len(lab.parts))) for lab in COURSE]
    manual = (ROOT / "docs/labs.md").read_text()
    assert re.findall(r"(?m)^\| `(\w+)` \| \d.*\.\./labs/", manual) == list(LABS)
    assert re.findall(r"(?m)^\| `(\w+)` \| (\d+) \| (\d+) \| (\d+) \|",
                      (ROOT / "docs/teaching.md").read_text()) == [
        (lab.name, str(lab.lesson), str(lab.minutes), str(len(lab.parts))) for lab in COURSE]


@pytest.mark.parametrize("typed, name", [
    (" PIT ", "pit"), ("labs/idt.asm", "idt"), ("slowticks.c", "slowticks")])
def test_a_lab_is_found_by_name_or_file(typed, name):
    assert find(typed).name == name


@pytest.mark.parametrize("arguments, message", [
    (["lab", "N=7"], 'no lab N="7"'), (["lab", "N=$(error 1) 'x"], "no lab N=\"$(error 1) 'x\""),
    (["lab", "N=fps", "FILE=missing.c"], 'no file "missing.c"'), (["lab-reset"], "Name a lab"),
    (["lab-reset", "N=pit", "FILE=missing"], 'no file or folder "missing"'),
    (["lab-score", "FILE=missing"], "not a folder"),
    (["lab-score", "LABS=pit,$(error)"], 'no lab "$(error)"'), (["mark"], "Name the class"),
    (["mark", "CLASS=$(error) 'x"], "no folder or ZIP file CLASS=\"$(error) 'x\"")])
def test_a_bad_request_is_named(build, arguments, message):
    result = make(*arguments, f"BUILD={build}", check=False)
    assert result.returncode != 0 and message in result.stdout


def test_a_lab_takes_a_windows_file_of_any_name(build, tmp_path):
    file = tmp_path / "my $(answer): 'one' #2.c"
    file.write_text(edited("fps")["fps.c"], "utf-8-sig", None, "\r\n")
    assert "Lab fps is solved" in make("lab", "N=fps", f"FILE={file}", f"BUILD={build}").stdout


def test_the_score_gives_partial_marks(build, tmp_path):
    save(edited("divisor", "< PIT_MIN_DIVISOR", "< 1") | edited("fps"), tmp_path)
    (tmp_path / "slowticks.c").write_text("This is not C.")
    output = make("lab-score", f"FILE={tmp_path}", f"BUILD={build}").stdout
    marks = {row["name"]: (row["result"], row["parts"], row["of"])
             for row in records(output).all("lab")}
    assert marks == {lab.name: ("missing", 0, len(lab.parts)) for lab in COURSE} | {
        "divisor": ("fail", 3, 4), "fps": ("pass", 4, 4), "slowticks": ("fail", 0, 4)}
    assert re.search(r"divisor +fail +3 +4\n", output)
    assert records(output).all("score") == [{"passed": 1, "total": len(COURSE)}]


@pytest.mark.parametrize("name, c, assembly, hint", [
    ("pit", '#include "labs/tiny/pit.c"', "", "the course's own code"),
    ("pit", '#include "their copy/labs/tiny/../tiny/pit.c"', "", "the course's own code"),
    ("fps", '#define IT "labs/course/fps/solution.c"\n#include IT', "", "the course's own code"),
    ("idt", None, '%include "labs/tiny/stub.asm"', "the course's own code"),
    ("fps", '#include "drivers/rtc.h"', "", "the big kernel's")])
def test_an_answer_that_includes_a_solution_earns_nothing(build, tmp_path, name, c, assembly, hint):
    lab = LABS[name]
    shutil.copytree(ROOT / "labs/tiny", tmp_path / "their copy/labs/tiny")
    (tmp_path / "their copy/labs/tiny/x86.h").write_text("#include <labs/tiny/x86.h>\n")
    files = [tmp_path / Path(file).name for file in lab.files]
    for file, text in zip(files, (c or solution(name)[files[0].name], assembly)):
        file.write_text(text + "\n")
    verdict = check(lab, files, Builder(build, tmp_path))
    assert verdict.passed == [] and hint in verdict.mistake.hint


@pytest.mark.parametrize("lab", COURSE, ids=LABS)
def test_the_blank_task_is_the_task_that_was_committed(lab):
    for file in lab.files:
        task = subprocess.run(["git", "show", f":./{file}"], cwd=ROOT, capture_output=True)
        if task.returncode != 0:
            pytest.skip("this is no git checkout, and a student may have worked on the task")
        assert task.stdout == (ROOT / blank_of(file)).read_bytes(), f"copy {file} to labs/blank/"


@pytest.mark.parametrize("kind", ["source", "course"])
def test_reset_keeps_every_old_answer(build, tmp_path, kind):
    top = unpacked(next(build.glob(f"timer18-{kind}-*.tar.gz")), tmp_path)
    labs = top / "labs"
    (labs / "idt.asm").write_bytes(b"first\r\n\xff")
    (labs / "idt.c").unlink()
    make("-C", str(top), "BUILD=build", "lab-reset", "N=idt")
    (labs / "idt.c").write_text("second")
    for _ in range(2):  # The second time there is no answer to keep.
        make("-C", str(top), "BUILD=build", "lab-reset", "N=idt")
    blank = {file: (ROOT / blank_of(file)).read_bytes() for file in ("idt.c", "idt.asm")}
    assert {file.name: file.read_bytes() for file in labs.glob("idt*")} == blank | {
        "idt.old1.asm": b"first\r\n\xff", "idt.old2.c": b"second", "idt.old2.asm": blank["idt.asm"]}


def test_the_handout_holds_no_solution(handout):
    """A solution may share two lines with another file by chance, but not a third of its lines."""
    top, _ = handout
    shipped = {file: set(file.read_bytes().split(b"\n")) for file in top.rglob("*")
               if file.is_file() and top / "build" not in file.parents}
    for lab in COURSE:
        given = b"".join((top / file).read_bytes() for file in lab.files)
        for name in lab.solutions:
            assert not (top / name).exists()
            secret = {line for line in (ROOT / name).read_bytes().split(b"\n")
                      if line.startswith(b"    ") and len(line) > 16 and line not in given}
            for file, lines in shipped.items():
                assert len(secret & lines) <= max(2, len(secret) / 3), f"{file} holds {name}"


def test_every_lab_is_checked_in_the_handout(handout, solutions):
    output = handout[1]("lab-score", f"FILE={solutions}").stdout
    assert records(output).last("score") == {"passed": len(COURSE), "total": len(COURSE)}, output
    assert "warning" not in output and "Compare yours" not in output


def test_every_lab_links_into_the_demo_in_the_handout(handout, solutions, tmp_path):
    top, make_there = handout
    make_there("lab-parts")
    script = """import sys; from pathlib import Path; from tools.lab.__main__ import *
for lab in COURSE: show_kernel(lab, sources_of(lab, Path(sys.argv[1])))"""
    subprocess.run(["env", "BUILD=build", "sh", "tools/make/python.sh", "-c", script, solutions],
                   cwd=top,
                   check=True)
    assert {file.parent.name for file in top.glob("build/labs/*/demo.elf")} == set(LABS)


@pytest.mark.parametrize("name", ["divisor", "fps", "slowticks", "calibration", "retrace"])
def test_an_answer_about_time_drives_the_demo(handout, solutions, name):
    report = Report(handout[1]("lab-run", f"N={name}", f"FILE={solutions}", "EXACT=7").stdout)
    assert report.last("tsc")["hz"] == pytest.approx(1e9, rel=1e-3)
    assert report.last("second")["clock"] >= 36
    assert report.last("second")["fps"] == pytest.approx(70, abs=3)


def test_the_lessons_experiments_run_in_the_handout(handout):
    _, make_there = handout
    program = next((ROOT / "docs/lessons/programs").glob("*.c")).relative_to(ROOT)
    make_there("tiny", "all", f"APP={program}")
    report = Report(make_there("run", "OPTIONS=seconds=1", "EXACT=7").stdout)
    assert report.last("done")["status"] == "ok"


def test_the_handout_has_no_dead_link(handout):
    top, _ = handout
    links = [page.parent / target for page in top.rglob("*.md") for target in re.findall(
        r"\]\((?!\w+:)([^)#\s]+)", re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text()))]
    assert len(links) > 300 and top / "docs/lessons/../images/race.png" in links
    assert [link for link in links if not link.exists()] == []


def two_answers():
    """One earns 3 parts of 4. The other is right, and lies in a header of its own."""
    return edited("divisor", "< PIT_MIN_DIVISOR", "< 1") | {
        "fps.c": '#include "labs/mine.h"\n', "mine.h": edited("fps")["fps.c"]}


def test_a_unit_goes_from_the_handout_to_the_marks(build, tmp_path):
    unit = tmp_path / "unit.tar.gz"
    make("handout", "LABS=FPS, idt,divisor", f"BUILD={build}", f"HANDOUT={unit}")
    top = unpacked(unit, tmp_path)
    assert sorted(file.name for file in top.glob("labs/*.c")) == ["divisor.c", "fps.c", "idt.c"]
    answers = two_answers()
    save(answers, top / "labs")
    listed = make("-C", top, "BUILD=build", "handin").stdout
    assert re.search(r"fps.c +in the ZIP\n", listed) and "pit.c" not in listed
    assert re.search(r"idt.asm +left out, still blank\n", listed)
    with zipfile.ZipFile(top / "build/handin.zip") as handin:
        assert {name: handin.read(name).decode() for name in handin.namelist()} == answers

    if problem := confinement_problem():
        pytest.skip(problem)
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as export:
        export.write(top / "build/handin.zip", "Zoë_7_assignsubmission_file/handin.zip")
        export.writestr("=1+1/src/FPS (1).C", "This is not C.")
        export.writestr("=1+1/notes.txt", "")
        export.writestr("bob.zip", "This is no ZIP.")
    make("mark", "LABS=fps,divisor", f"CLASS={tmp_path}/class.zip", f"BUILD={build}")
    with open(build / "marks/marks.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["student", "divisor", "fps", "total", "of", "note"],
            ["'=1+1", "0", "0", "0", "8",
             "divisor.c is missing; fps: fps.c does not compile; files ignored: 1"],
            ["bob", "0", "0", "0", "8", "bob.zip is not a ZIP file, or is damaged; "
             "divisor.c is missing; fps.c is missing"],
            ["Zoë (7)", "3", "4", "7", "8", ""]]
    feedback = (build / "marks/_1_1.txt").read_text()
    assert "fps.c does not compile" in feedback and "Ignored: notes.txt" in feedback


def test_the_autograder_works_in_gradescopes_folders(build, tmp_path):
    make("autograder", "LABS=divisor,fps,pit", f"BUILD={build}")
    with zipfile.ZipFile(build / "autograder.zip") as archive:
        assert not {f"course/{file}" for lab in COURSE for file in lab.solutions} & {
            *archive.namelist()}
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(tmp_path / "source")
    shutil.copy(tmp_path / "source/run_autograder", tmp_path)
    (tmp_path / "submission").mkdir()
    save(two_answers(), tmp_path / "submission")
    subprocess.run(["bash", "run_autograder"], cwd=tmp_path, check=True, env=users_environment())
    tests = json.loads((tmp_path / "results/results.json").read_text())["tests"]
    assert [(test["name"], test["score"], test["max_score"]) for test in tests] == [
        ("pit", 0, 3), ("divisor", 3, 4), ("fps", 4, 4)]
