"""What a student sees of a failure: the timeline, the debugger, and a crash in the demo."""

import re
from xml.etree import ElementTree

import pytest

from tests.boot.support import ROOT, make
from tests.labs.answers import blank, edited, save
from tools.lab.build import Builder
from tools.lab.catalog import LABS
from tools.lab.recording import record
from tools.timeline.text import as_text

TICK = "pit_ticks++;"
RESET = 'static char none[6]; __asm__("lidt %0; int3" : : "m"(none));'


def at_third_tick(code):
    return edited("pit", TICK, f"if (++pit_ticks == 3) {{ {code} }}")


@pytest.fixture
def student(build, tmp_path):
    def run(goal, texts, *more, **options):
        save(texts, tmp_path)
        return make(goal, "N=pit", f"FILE={tmp_path}", f"BUILD={build}", *more, check=False,
                    timeout=240, **options)
    return run


@pytest.fixture
def recorded(judged, build, tmp_path):
    return lambda name, texts: record(judged(name, texts)[0], tmp_path / "probe.elf",
                                      Builder(build, tmp_path))


def test_a_failed_check_shows_its_last_events_and_a_pass_removes_the_picture(student, build):
    picture = build / "labs/pit/timeline.svg"
    said = student("lab", at_third_tick(RESET)).stdout
    assert re.search(r"takes vector 0x20 \(IRQ0\), interrupting probe_wait.*\n"
                     r".*int 0x03, at pit_interrupt \(pit.c:\d+\)\n.*the IDT's gate 0x03.*\n"
                     rf".*#DF.*\n.*triple fault.*\n.*{re.escape(str(picture))}\n", said), said
    assert "is lost" not in said  # The probe has lost some before, with the divisor 2.
    assert {"IRQ0", "#GP", "reset"} <= set(ElementTree.parse(picture).getroot().itertext())
    assert "events" not in student("lab", edited("pit")).stdout and not picture.exists()


@pytest.mark.parametrize("name", ["pit", "divisor", "user"])
def test_the_probes_own_set_up_is_no_timeline(recorded, name):
    assert recorded(name, blank(name)).events == []


def test_each_thread_has_a_lane_and_the_probes_reports_are_no_trouble(recorded):
    events, place, lanes, _ = recorded("threads", edited(
        "threads", "(running + 1) % threads", "threads > 1 && !running"))
    assert lanes == ["IRQ0", "thread 0", "thread 1", "thread 2", "thread 3"]
    turns = [event.lane for event in events if event.kind == "switch"]
    assert turns[:4] == ["thread 0", "thread 1"] * 2 and len(set(turns)) == 2
    assert "!" not in as_text(events, place)


def test_the_debugger_stops_before_the_failure_and_its_stops_take_no_time(student, build):
    """At each stop in a plain QEMU, emulated time would skip to the next tick."""
    typed = "print pit_ticks\n" + "next\n" * 3 + "break pit_interrupt\n" + "continue\n" * 3
    said = student("lab-debug", at_third_tick('__asm__("ud2");'), input=typed + "bt\n").stdout
    before, after = said.split("(gdb) $1 = 0\n")
    assert "exception 6" in before and re.search(r"Breakpoint \d, pit_interrupt", before)
    assert re.findall(r"Breakpoint \d, (\w+)", after) == ["pit_interrupt"] * 2 + ["panic"], said
    times = [int(ns) for ns in re.findall(r"@(\d+)", (build / "labs/pit/report.txt").read_text())]
    assert len(times) == 7 and times[-1] - times[1] < 2e6  # The slowest tick takes 55 ms.


def test_closing_the_terminal_ends_the_debuggers_qemu(student):
    """A QEMU that lived on would hold the output open, and this call would not return."""
    hang_up = "shell kill -HUP $(cut -d' ' -f4 /proc/$PPID/stat); sleep 1\n"
    assert "Error 129" in student("lab-debug", edited("pit"), input=hang_up).stdout


def test_the_debugger_gets_the_whole_path_of_an_answer_beside_the_checkout(build, tmp_path):
    """With #line, nothing need be written there."""
    texts = edited("pit", TICK, f'\n#line 1 "{ROOT}_answers/pit.c"\n{TICK}')
    kernel = Builder(build, tmp_path).kernel(LABS["pit"], save(texts, tmp_path), with_probe=False)
    assert f"{ROOT}_answers".encode() in kernel.read_bytes()


@pytest.mark.parametrize("code, event, failure", [
    ('__asm__("ud2");', "(#UD), at pit_interrupt (pit.c:", "did not go on after an exception"),
    (RESET, "triple fault", "the PC reset itself"),
    ("frame->eip = 0x400000;", "where there is no code", "the CPU ran off"),
    ('__asm__("hlt");', "is lost", "has stopped taking interrupts"),
], ids=["exception", "reset", "ran_off", "halt"])
def test_a_demo_that_crashes_fails(student, code, event, failure):
    run = student("lab-run", at_third_tick(code), "EXACT=7")
    assert run.returncode and event in run.stdout and failure in run.stdout, run.stdout
