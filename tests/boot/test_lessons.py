"""The lessons cannot go stale: their experiments are run and their quotations are compared with
the source. So are the links of every Markdown file.

In a lesson, a fenced block is one of:
  c, nasm   a quotation from the source file that was linked last; a line of ... skips some of it
  sh        one make command
  console   what that command shows, in the notation that docs/lessons/README.md explains
  pycon     arithmetic, which doctest repeats
  text      the last events of a wrong answer in TIMELINES, whose picture is in timelines/
"""

import doctest
import re
import shlex
from collections import namedtuple
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import markdown
import pytest

from tests.boot.support import ROOT, make, precompiled
from tests.labs.answers import blank, edited, save
from tools.lab.build import Builder
from tools.lab.catalog import COURSE, LABS
from tools.lab.check import check
from tools.lab.recording import record
from tools.records import FIELD, Report
from tools.timeline.svg import as_svg
from tools.timeline.text import as_text

LESSONS = sorted((ROOT / "docs/lessons").glob("[0-9]*.md"))
DIAGRAMS = sorted((ROOT / "docs/lessons/diagrams").glob("*.svg"))
GLOSSARY = ROOT / "docs/lessons/glossary.md"
PHONE_WIDTH = 360
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK_OR_SOURCE_LINK = re.compile(
    r"^```(?P<kind>\w*)\n(?P<text>.*?)^```$|\]\((?P<source>[^)\s]+\.(?:c|h|asm|ld))\)", re.M | re.S)
CLAIM = re.compile(r"(\w+)([=≈<>])(\S+)")
ANSWER = re.compile(r"<details.*?</details>", re.S)
COMMENT = re.compile(r"/\*.*?\*/|(?:^|\s);.*?$", re.M | re.S)
CODE = re.compile(r"^```.*?^```$|`[^`]*`", re.M | re.S)
ITALICS = re.compile(r"(?<![*\w])\*([^*\s][^*]*)\*(?!\*)")
GLOSSARY_ROW = re.compile(r"^\| (.+?) \| .*\[Lesson \d+\]\(([^)#]+)", re.M)
PROMPT = "(gdb) "
PATIENCE_S = 240  # only a bound

# For a lesson: a lab, a wrong answer to it, and how many events are shown.
TIMELINES = {
    "02-interrupts": ("pit", edited("pit", "pit_ticks++;", """if (++pit_ticks == 5)
        for (uint64_t end = rdtsc() + 2500000; rdtsc() < end;) {}"""), 9),
    "10-races": ("race", blank("race"), 8),
    "13-preemption": ("threads", edited(
        "threads", "    pit_interrupt(frame);\n", "",
        "saved_esp[running]);", "saved_esp[running]); pit_interrupt(frame);"), 6),
}

Block = namedtuple("Block", "kind text source")
Experiment = namedtuple("Experiment", "command shown")


def blocks(lesson):
    source = None
    for match in BLOCK_OR_SOURCE_LINK.finditer(lesson.read_text()):
        if match["source"]:
            source = lesson.parent / match["source"]
        else:
            yield Block(match["kind"], match["text"], source)


def experiments(lesson):
    found = []
    for block in blocks(lesson):
        if block.kind == "sh":
            found.append(Experiment(block.text, []))
        elif block.kind == "console":
            found[-1].shown.extend(block.text.splitlines())
    return found


def first_missing(wanted, lines, matches):
    """The first of `wanted` that no line matches, when they must come in order; or None."""
    rest = iter(lines)
    return next((one for one in wanted if not any(matches(one, line) for line in rest)), None)


def holds(relation, claimed, value):
    if relation == "=":
        return value == claimed
    claimed, value = float(claimed), float(value)
    return {"<": value < claimed, ">": value > claimed,
            "≈": abs(value - claimed) <= max(0.03 * claimed, 1)}[relation]


def record_matches(shown, line):
    name, *claims = shown.split()
    fields = dict(FIELD.findall(line))
    return line.split()[0] == name and all(
        key in fields and holds(relation, claimed, fields[key])
        for key, relation, claimed in (CLAIM.fullmatch(claim).groups() for claim in claims))


def gdb_line_matches(shown, line):
    pattern = ".*".join(map(re.escape, " ".join(shown.split()).split("…")))
    return re.fullmatch(pattern, " ".join(line.split()))


def is_quoted_from(quotation, source):
    pieces = ["".join(piece.split()) for piece in re.split(r"(?m)^\s*\.\.\.$", quotation)]
    return re.search(".*".join(map(re.escape, pieces)), "".join(source.split())) is not None


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """A build folder of its own, which starts with the objects that are already compiled."""
    return precompiled(tmp_path_factory.mktemp("lessons"))


def check_run(arguments, shown):
    output = make(*arguments, timeout=PATIENCE_S).stdout
    assert first_missing(shown, Report(output).lines, record_matches) is None, output
    assert "warning:" not in output


def check_debug(arguments, shown):
    steps = [step.splitlines() for step in "\n".join(shown).split(PROMPT)[1:]]
    typed = "".join(f"{command}\n" for command, *_ in steps)
    output = make(*arguments, input=typed, timeout=PATIENCE_S).stdout
    answers = output.split(PROMPT)[1:]
    assert len(answers) == len(steps), output
    for (command, *lines), answer in zip(steps, answers):
        # gdb folds a long line, and indents the rest by four.
        unfolded = answer.replace("\n    ", " ").splitlines()
        assert first_missing(lines, unfolded, gdb_line_matches) is None, f"{command}\n{output}"


def commands():
    """Every experiment. A lesson may come back to a command, which is then run only once."""
    merged = {}
    for lesson in LESSONS:
        for number, (command, shown) in enumerate(experiments(lesson), 1):
            key = lesson, command, number if "debug" in command else 0
            merged.setdefault(key, (f"{lesson.stem}-{number}", command, []))[2].extend(shown)
    return [pytest.param(command, shown, id=name) for name, command, shown in merged.values()]


@pytest.mark.parametrize("command, shown", commands())
def test_experiment_shows_what_the_lesson_says(command, shown, build):
    program, target, *variables = shlex.split(command)
    assert program == "make" and shown
    if target.endswith("debug"):
        check_debug([target, *variables, build], shown)
    else:
        assert any(word.startswith("EXACT=") for word in variables)
        check_run([target, *variables, build], shown)


each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)


@each_lesson
def test_quotations_are_in_the_source(lesson):
    assert [f"{block.source.name}: {block.text}" for block in blocks(lesson)
            if block.kind not in ("sh", "console", "pycon", "text")
            and not is_quoted_from(block.text, block.source.read_text())] == []


@each_lesson
def test_every_answer_is_worked_out(lesson):
    answers = ANSWER.findall(lesson.read_text())
    assert answers and all(re.search("```(console|pycon)", answer) for answer in answers)
    for block in blocks(lesson):
        if block.kind == "pycon":
            sums = doctest.DocTestParser().get_doctest(block.text, {}, lesson.name, None, 0)
            result = doctest.DocTestRunner().run(sums)
            assert result.attempted and not result.failed


@each_lesson
def test_a_timeline_is_a_real_one(lesson, build, tmp_path):
    shown = [line for block in blocks(lesson) if block.kind == "text"
             for line in block.text.splitlines()]
    if not shown and lesson.stem not in TIMELINES:
        return
    name, answer, count = TIMELINES[lesson.stem]
    make("lab-parts", build)
    builder = Builder(Path(build.removeprefix("BUILD=")), tmp_path)
    verdict = check(LABS[name], save(answer, tmp_path), builder, marks=False)
    events, place, lanes, _ = record(verdict, tmp_path / "probe.elf", builder)
    text = as_text(events, place, count)
    assert len(shown) == len(text.splitlines()), text
    assert all(map(gdb_line_matches, shown, text.splitlines())), text

    picture, fresh = lesson.parent / f"timelines/{lesson.stem}.svg", tmp_path / "timeline.svg"
    svg = as_svg(events, place, count, lanes_wanted=lanes, listed=False)
    fresh.write_text(re.sub("<title>.*?</title>", "", svg))
    assert f"(timelines/{picture.name})" in lesson.read_text()
    assert picture.read_text() == fresh.read_text(), f"copy {fresh} to {picture}"


def statements(code):
    """The lines that do something and are too long to be alike by chance, without their blanks."""
    lines = ("".join(line.split()) for line in COMMENT.sub("", code).splitlines())
    return {line for line in lines if len(line) >= 12 and not line.startswith(("#", "section"))}


def solution_of(lab):
    return "\n".join((ROOT / path).read_text() for path in lab.solutions)


@pytest.mark.parametrize("lab", COURSE, ids=lambda lab: lab.name)
def test_no_lesson_gives_a_line_of_the_labs_solution(lab):
    secret = statements(solution_of(lab))
    assert secret
    for lesson in LESSONS:
        code = "".join(block.text for block in blocks(lesson))
        inline = "\n".join(re.findall(r"`([^`\n]+)`", lesson.read_text()))
        assert not secret & statements(code + inline), lesson.name


def test_the_lessons_set_every_lab_in_the_checkers_order():
    set_by = [(number, key) for number, lesson in enumerate(LESSONS, 1)
              for key in re.findall(r"`make lab N=(\w+)`", lesson.read_text())]
    assert set_by == [(lab.lesson, lab.name) for lab in COURSE]


def singular(term):
    return " ".join(term.lower().split()).removesuffix("s")


def test_the_glossary_leads_to_the_lesson_that_explains_each_term():
    """A lesson writes a term in italics where it explains the term."""
    listed = {(singular(term), lesson)
              for terms, lesson in GLOSSARY_ROW.findall(GLOSSARY.read_text())
              for term in terms.split(", ")}
    explained = {(singular(term), lesson.name) for lesson in LESSONS
                 for term in ITALICS.findall(CODE.sub("", lesson.read_text()))}
    assert explained and explained - listed == set()


@each_lesson
def test_a_lesson_ends_with_its_datasheets(lesson):
    assert re.findall(r"(?m)^## (.*)", lesson.read_text())[-1] == "Datasheets"


@pytest.mark.parametrize("diagram", DIAGRAMS, ids=lambda diagram: diagram.stem)
def test_a_diagram_is_used_and_suits_a_phone_and_a_dark_page(diagram):
    svg = diagram.read_text()
    assert any(f"(diagrams/{diagram.name})" in lesson.read_text() for lesson in LESSONS)
    assert int(re.search(r'viewBox="0 0 (\d+)', svg)[1]) <= PHONE_WIDTH
    assert min(map(int, re.findall(r'font-size="(\d+)"', svg))) >= 13
    assert "prefers-color-scheme: dark" in svg


def test_a_stale_lesson_would_be_noticed():
    report = ["tick source=pit hz=1000.15", "done status=ok"]
    assert first_missing(["tick hz≈990 hz>1000", "done"], report, record_matches) is None
    for stale in ("tick hz≈900", "tick hz<1000", "tick source=hpet", "tick lost=0", "tsc"):
        assert first_missing([stale], report, record_matches) == stale
    assert first_missing(["done", "tick"], report, record_matches) == "tick"
    assert statements("  window->frames++; /* one */") & statements("window->frames ++;\n}")
    assert not gdb_line_matches("$1 = 1", "$1 = 10")
    assert is_quoted_from("a=1;\n...\nc = 3;", "a = 1; b = 2; c = 3;")
    assert not is_quoted_from("c = 3;\n...\na = 1;", "a = 1; b = 2; c = 3;")


class Page(HTMLParser):
    """A Markdown file's links, and its anchors as GitHub names them."""

    def __init__(self, path):
        super().__init__()
        self.links, self.anchors, self.heading = [], set(), ""
        self.feed(markdown.markdown(path.read_text(), extensions=["fenced_code", "tables"]))

    def handle_starttag(self, tag, attrs):
        self.links += [value for key, value in attrs if key in ("href", "src")]
        self.anchors |= {value for key, value in attrs if key in ("id", "name")}
        if re.fullmatch(r"h\d", tag):
            self.heading = ""

    def handle_data(self, data):
        self.heading += data

    def handle_endtag(self, tag):
        if re.fullmatch(r"h\d", tag):
            anchor = name = re.sub(r"[^\w\- ]", "", self.heading.lower()).replace(" ", "-")
            repeats = 0
            while anchor in self.anchors:
                repeats += 1
                anchor = f"{name}-{repeats}"
            self.anchors.add(anchor)


@cache
def anchors_of(path):
    return Page(path).anchors


def leads_somewhere(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = (page.parent / unquote(url.path)).resolve() if url.path else page
    if not (target.exists() and target.is_relative_to(ROOT)):
        return False
    anchor = unquote(url.fragment)
    return not anchor or target.suffix == ".md" and anchor in anchors_of(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    assert [link for link in Page(page).links if not leads_somewhere(page, link)] == []


def test_the_index_lists_every_lesson():
    index = Page(ROOT / "docs/lessons/README.md")
    assert len(LESSONS) >= 15
    assert [link for link in index.links if link[0].isdigit()] == [page.name for page in LESSONS]


def test_a_run_with_no_end_stops_after_ten_emulated_seconds(build):
    """The host chooses how long after that the key comes, so there is no upper limit here."""
    report = Report(make("run", "EXACT=6", build, timeout=PATIENCE_S).stdout)
    assert report.last("second")["t_ns"] > 8e9
    assert report.last("done")["status"] == "ok"


def test_a_pc_with_no_display_still_gives_its_report(build):
    output = make("run", "EXACT=5", "OPTIONS=seconds=0.1", "HARDWARE=-vga none", build).stdout
    assert Report(output).last("display")["kind"] == "none"


@pytest.mark.parametrize("target, variable, complaint", [
    ("run", "EXACT=11", "EXACT=11: use 0 to 10"),
    ("run", "HARDWARE=-name 'open", "No closing quotation"),
    ("run", "HARDWARE=-$(BUILD)`id`", "-$(BUILD)`id`: invalid option"),
    ("debug", "HARDWARE=-no-such", "-no-such: invalid option"),
])
def test_a_bad_variable_is_named(target, variable, complaint, build):
    result = make(target, variable, build, check=False, input="", timeout=PATIENCE_S)
    assert result.returncode != 0
    assert complaint in result.stdout and "Traceback" not in result.stdout
