"""The workbench's Check: the same answers go through the page and through `make lab`."""

import io
import re
import zipfile

import pytest

from tests.boot.support import make, precompiled
from tests.labs.answers import blank, edited, save, solution, whole, wrong_answers
from tests.web.browser import SITE
from tests.web.workbench import Workbench, line_of, source
from tools.lab.build import Builder
from tools.lab.catalog import COURSE, LABS
from tools.lab.check import check
from tools.lab.recording import record

# A full check of these takes seconds, so only their untouched tasks are tried.
SLOW = ("calibration", "retrace", "keyboard", "race", "threads", "sleep")
# The right answers that try the page's compilers on what people write.
EVERYDAY_C = {"idt": ["asm_keyword", "byte_order_mark"], "pit": ["string_functions"]}
TICK = "pit_ticks++;"
# Each is told by another path through the page: lab, what is said, and edits of the solution.
ACCIDENTS = [
    ("pit", "does not compile", TICK, "pit_ticks++"),
    ("pit", "printed: tick 0", TICK, 'print("tick %u\\n", pit_ticks++);'),
    ("pit", "does not link", "void pit_interrupt", "void pit_handler"),
    ("pit", "exception 6 (invalid opcode) came in pit_interrupt at pit.c:", TICK,
     '__asm__ volatile("ud2");'),
    ("pit", "it was last seen in pit_interrupt at pit.c:", TICK, "for (;;) {}"),
    ("pit", "triple fault", TICK,
     'static int none[2]; __asm__ volatile("lidt %0; int $3" : : "m"(none[0]));'),
    ("pit", "the index 3 went outside its array in pit_interrupt at pit.c:", TICK,
     "static volatile char seen[3]; seen[pit_ticks++] = 1;"),
    ("pit", "past the end of 'seen', which has 3 bytes", TICK,
     "static char seen[3], *volatile end = &seen[3]; *end = 1; pit_ticks++;"),
    ("pit", "bytes of memory", TICK, "static volatile char all[6 << 20]; all[pit_ticks++] = 1;"),
    ("idt", "exception 13 (general protection) came in common_stub", "add esp, 8", "add esp, 4"),
    ("idt", "came in common_stub at idt.asm:", "    popad", "    div dword [esp + 36]"),
]
RIVAL = """
from dataclasses import replace
from labs.course.pic.judge import LAB, Part
LAB = replace(LAB, name="rival", parts=[*LAB.parts, Part("a new part", print, needs=["HPET"])])
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    make("lab-parts", precompiled(folder))
    return folder


def answers(lab):
    """Pairs of what must be said, and the files' texts by name."""
    solved = f"parts: {len(lab.parts)} of"
    rights = [(solved, whole(lab.name, "right")[name]) for name in EVERYDAY_C.get(lab.name, [])]
    if lab.name in SLOW:
        return [("hint:", blank(lab.name))]
    accidents = [(said, edited(name, *edits)) for name, said, *edits in ACCIDENTS
                 if name == lab.name]
    return [(solved, solution(lab.name)), *rights, wrong_answers(lab.name)[0], *accidents]


def comparable(lines):
    """The two compilers give other addresses, times and counts, so numbers are not compared,
    except in a hint and in the marks. Only GCC knows the lines of the code around the answer, and
    how an endless loop was last seen is a matter of chance."""
    told = [re.sub(r": +", ": ", line, count=1) for line in lines
            if not line.startswith(("error", "warning"))]
    return [line if line.startswith(("hint", "parts")) else
            re.sub(r"last seen in .*|0x\w+|\d[\d,.]*|\S*/| at [\w.]+:\d+", "", line)
            for line in told]


def add_a_rival_lab(page):
    """The page's PC has all that today's labs need, so the judges get a lab that needs more. The
    page asks for that lab while `window.lab` names it."""
    judges = io.BytesIO((SITE / "machine/judges.zip").read_bytes())
    with zipfile.ZipFile(judges, "a") as archive:
        archive.writestr("labs/course/rival/judge.py", RIVAL)
    page.script("""
        const judges = Uint8Array.from(arguments[0], (byte) => byte.charCodeAt(0)).buffer;
        const post = Worker.prototype.postMessage;
        window.lab = null;
        Worker.prototype.postMessage = function (message) {
          post.call(this, {...message, judges, lab: window.lab ?? message.lab});
        };""", judges.getvalue().decode("latin-1"))


def test_the_page_judges_as_make_lab_does_and_names_what_it_cannot_check(page, build, tmp_path):
    """One test, because Python takes seconds to start in a page."""
    bench = Workbench(page).load()
    add_a_rival_lab(page)
    for lab in COURSE:
        for said, texts in answers(lab):
            verdict = check(lab, save(texts, tmp_path), Builder(build, tmp_path))
            bench.store({f"labs/{name}": text for name, text in texts.items()})
            bench.choose_lab(lab.name)
            headline = bench.press("#check")
            findings = bench.findings()
            assert headline.endswith("is solved" if verdict.solved else "is not solved yet")
            assert comparable(findings) == comparable(verdict.lines()), (lab.name, said)
            assert said in " ".join(findings)

    bench.store({"labs/pic.c": source("labs/tiny/pic.c")})
    bench.choose_lab("pic")
    page.script("window.lab = 'rival'")
    assert bench.press("#check") == "No mistake in the parts that were checked"
    assert "not checked: a new part, because this machine has no HPET" in bench.findings()


def test_a_downloaded_answer_passes_make_lab(shared_page, build, tmp_path):
    page, bench = shared_page, Workbench(shared_page).enter("idt")
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    for name, text in edited("idt").items():
        bench.write(f"labs/{name}", text)
        page.click("#download")
        page.wait((tmp_path / name).exists)
    assert "Lab idt is solved" in make("lab", "N=idt", f"FILE={tmp_path}", f"BUILD={build}").stdout


def test_the_timeline_tells_what_make_lab_tells_and_leads_to_the_line(page, build, tmp_path):
    bench = Workbench(page).load()
    crash = 'if (running == 2) __asm__ volatile("ud2");'
    for name, edits in [("oneshot", wrong_answers("oneshot")[3][1]),
                        ("threads", edited("threads", "int old =", f"{crash}\nint old ="))]:
        builder = Builder(build, tmp_path)
        verdict = check(LABS[name], save(edits, tmp_path), builder, marks=False)
        timeline = record(verdict, tmp_path / "probe.elf", builder)
        bench.store({f"labs/{file}": text for file, text in edits.items()})
        bench.choose_lab(name)
        bench.press("#check")
        rows = page.texts("#events li")
        for row, event in zip(rows[-8:], timeline.events[-8:], strict=True):
            words = event.text.partition(", count")[0]  # That depends on the compiler.
            assert re.match(rf"\d+\.\d+ ms {re.escape(words)}", row)
    assert rows[-5].endswith("threads: thread 2 runs") and "thread 3" in page.text("#lanes")
    page.click("#lanes [data-column]:last-of-type")
    assert bench.cursor() == ("threads.c", line_of(edits["threads.c"], crash))
    bench.choose_lab("pit")
    assert not page.find("#timeline").is_displayed()
