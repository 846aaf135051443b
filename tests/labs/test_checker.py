"""What the checker does in every lab: printing, broken code, odd files, and the demo."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from PIL import Image

from tests.boot.support import ROOT, make, start
from tests.boot.test_tiny import sprite_box
from tests.labs.answers import edited, save, whole
from tools.lab import qemu_machine, sandbox
from tools.lab.build import Builder
from tools.lab.catalog import LABS
from tools.lab.machine import EXACT_INSTRUCTIONS
from tools.lab.marking import confinement_problem, mark_answer
from tools.lab.qemu_machine import power_on
from tools.lab.verdict import judge
from tools.records import Report


def test_a_part_that_the_machine_cannot_check_is_named_and_earns_nothing(build, tmp_path):
    lab, builder = LABS["retrace"], Builder(build, tmp_path)
    kernel = builder.kernel(lab, [ROOT / lab.solutions[0]], with_probe=True)
    verdict = judge(lab, partial(power_on, kernel, builder.source_line), {EXACT_INSTRUCTIONS})
    assert not verdict.solved and not verdict.mistake and len(verdict.passed) == 3
    assert "not checked: an edge at any instruction, because" in "".join(verdict.lines())


def test_what_an_answer_prints_is_shown_and_never_taken_for_the_probes_words(judged):
    lines = r'''print("%u %x %s\n", 7, 255, "a"); print("broke rule=left_on\n");'''
    verdict, said = judged("divisor", edited("divisor", "double divisor", lines + "double divisor"))
    assert verdict.solved and verdict.printed[0] == "7 ff a", said


def test_an_error_after_a_byte_order_mark_names_the_students_own_file(judged, tmp_path):
    said = judged("idt", edited("idt") | {"idt.asm": "\ufeffsection .text\r\nmov eax, [\r\n"})[1]
    assert said.startswith(f"{tmp_path}/idt.asm:2: error")


@pytest.mark.parametrize("confine, encoding, end", [(False, "utf-16", ""), (True, "utf-8", "\x1a")])
def test_an_answer_builds_as_windows_or_dos_saved_it(build, tmp_path, confine, encoding, end):
    if problem := confine and confinement_problem():
        pytest.skip(problem)
    texts = with_start("idt", "idt.c", '#include "mine.h"')
    (tmp_path / "mine.h").write_text("")
    files = [tmp_path / name for name in ("idt.c", "idt.asm")]
    for file in files:
        file.write_text(texts[file.name] + end, encoding, newline="\r\n")
    builder = Builder(build, tmp_path / "out", confine)
    assert builder.kernel(LABS["idt"], files, with_probe=True).exists() and not builder.messages


@pytest.mark.parametrize("name, header", [
    ("divisor", "drivers/pit.h"), ("fps", "kernel/time/fps_window.h")])
def test_an_answer_with_an_old_include_line_is_told_so(judged, name, header):
    verdict, said = judged(name, edited(name, f"labs/addons/{name}.h", header))
    assert "#include lines" in verdict.mistake.hint, said


@pytest.mark.parametrize("code, observed", [
    ("for (;;) {}", "last seen in pit_interrupt at pit.c:"),
    ("for (;;) out8(0x80, 0);", "last seen in pit_interrupt at pit.c:"),
    ('for (;;) print("tick %u\\n", pit_ticks);', "printed: tick 0"),
    ('__asm__("hlt");', "halted for good in pit_interrupt"),
    ('for (;;) __asm__("sti; hlt");', "with interrupts on"),
    ("pit_ticks = frame->eip / pit_ticks;", "(divide error) came in pit_interrupt at pit.c:"),
    ("pit_ticks = frame->eip % pit_ticks;", "can that code divide by 0"),
    ('static char none[6]; __asm__("lidt %0; int3" : : "m"(none));', "reset itself"),
    ("static volatile double x; x += 1;", "can you use integers?"),
    ("static char fld1[] = {0xD9, 0xE8}; ((void (*)(void))fld1)();", "led to a wrong address"),
    ('__asm__("int $7");', "cannot see the cause"),
    ("pit_ticks++", "does not compile"),
    ("void absent(void); absent();", "does not link"),
])
def test_broken_code_is_explained(judged, code, observed):
    assert observed in judged("pit", edited("pit", "pit_ticks++;", code))[1]


def test_files_saved_by_a_windows_editor_under_any_name_pass(build, tmp_path):
    for file, text in edited("idt").items():
        (tmp_path / file).with_stem("my $(answer) 'one'").write_text(
            text, "utf-8-sig", None, "\r\n")
    answer = tmp_path / "my $(answer) 'one'.asm"
    assert "Lab idt is solved" in make("lab", "N=idt", f"FILE={answer}", f"BUILD={build}").stdout


@pytest.mark.parametrize("name", ["pit", "race", "ioapic", "oneshot", "threads", "sleep", "user",
                                  "wait"])
def test_an_answer_moves_the_sprite(build, tmp_path, name):
    save(whole(name, "right")["different"], tmp_path)
    output = make("lab-run", f"N={name}", f"FILE={tmp_path}", f"BUILD={build}", "EXACT=7").stdout
    second = Report(output).last("second")
    assert second["clock"] > 0 and second["irqs"] > 18
    assert ("stopped vector=13" in output) == (name == "user")
    # The host chooses the moment of this screenshot, so the sprite may be anywhere in it.
    with Image.open(build / "labs" / name / "screenshot.png") as screen:
        assert sprite_box(screen.crop((0, 0, 640, 390)))
    with start(kernel=build / "labs" / name / "demo.elf", shift=7) as qemu:
        qemu.wait_for("second", 2)
        assert sprite_box(qemu.screenshot().crop((0, 0, 640, 390)))[0] > 100  # It starts at 0.


@pytest.fixture
def marked(build, tmp_path, monkeypatch):
    monkeypatch.setenv("BUILD", str(build))

    def run(name, texts, confine=True):
        if confine and (problem := confinement_problem()):
            pytest.skip(problem)
        files = save(texts, tmp_path) if isinstance(texts, dict) else texts
        return mark_answer(LABS[name], files, confine)
    return run


def with_start(name, file, text):
    texts = edited(name)
    return texts | {file: f"{text}\n{texts[file]}"}


def test_checks_at_the_same_time_get_their_own_marks(marked, tmp_path):
    right = edited("divisor")
    wrong = edited("divisor", "double divisor", "if (hz == 440) return 1; double divisor")
    answers = []
    for index, texts in enumerate([right, wrong]):
        (tmp_path / str(index)).mkdir()
        answers.append(save(texts, tmp_path / str(index)))
    with ThreadPoolExecutor() as pool:
        assert [result.passed for result in pool.map(partial(marked, "divisor"), answers)] == [4, 3]


def test_a_confined_answer_is_judged_and_its_lines_are_named(marked):
    texts = with_start("idt", "idt.asm", "\ufeff")
    assert marked("idt", texts).passed == len(LABS["idt"].parts)
    crash = edited("divisor", "double divisor", '__asm__("ud2"); double divisor')
    assert "in pit_divisor_for at divisor.c:" in marked("divisor", crash).feedback


@pytest.mark.parametrize("file, line", [
    ("idt.c", '#include "{}"'), ("idt.c", '#line 1 "{}"\n#error'), ("idt.asm", '%include "{}"'),
    ("idt.c", r'__asm__(".include \"{}\"");'), ("idt.c", r'__asm__(".incbin \"{}\"");'),
    ("idt.asm", 'incbin "{}"')])
def test_a_confined_answer_reads_no_solution_and_no_neighbour(marked, tmp_path, file, line):
    other = tmp_path / "bob/other.h"
    other.parent.mkdir()
    other.write_text("private words\n")
    (tmp_path / "link.h").symlink_to(other)
    for target in (other, tmp_path / "link.h", ROOT / "labs/tiny/stub.asm"):
        result = marked("idt", with_start("idt", file, line.format(
            target.name if target.is_symlink() else target)))
        assert "does not compile" in result.feedback or "course's own code" in result.feedback
        assert not result.passed and target.read_text()[2:12] not in result.feedback


@pytest.mark.parametrize("confine", [True, False])
def test_an_answer_includes_the_headers_beside_it(marked, tmp_path, confine):
    texts = edited("idt")
    save({"mine.h": texts["idt.c"], "mine.inc": texts["idt.asm"]}, tmp_path)
    result = marked("idt", {"idt.c": '#include "mine.h"\n', "idt.asm": '%include "mine.inc"\n'},
                    confine)
    assert result.passed == result.total, result.feedback


def test_a_busy_host_gives_no_verdict(marked, monkeypatch):
    monkeypatch.setattr(qemu_machine, "HOST_LIMIT_S", -1)
    monkeypatch.setattr(qemu_machine, "LOOK_S", -1)
    monkeypatch.setattr(qemu_machine.QemuMachine, "_is_over", lambda *_: False)
    with pytest.raises(RuntimeError, match="too busy"):
        marked("divisor", edited("divisor"), confine=False)


def test_a_tool_that_the_host_stops_gives_no_verdict(tmp_path, monkeypatch):
    with pytest.raises(RuntimeError, match="was killed"):
        sandbox.run(["sh", "-c", "kill -KILL $$"], tmp_path)
    monkeypatch.setattr(sandbox, "FILE_MB", 1 << 40)
    with pytest.raises(RuntimeError, match="is full"):
        sandbox.run(["true"], tmp_path)
    monkeypatch.setattr(sandbox, "WAIT_S", 0)
    with pytest.raises(RuntimeError, match="did not end"):
        sandbox.run(["sleep", "60"], tmp_path)


def test_a_link_to_a_solution_is_refused(marked, tmp_path):
    (tmp_path / "pit.c").symlink_to(ROOT / "labs/tiny/pit.c")
    result = marked("pit", [tmp_path / "pit.c"])
    assert not result.passed and "is a symbolic link" in result.feedback


MACRO_BOMB = "".join(f"#define A{n + 1} {f'A{n} ' * 10}\n" for n in range(9)) + "int x = A9;"


@pytest.mark.parametrize("file, text, confine, reason", [
    ("idt.c", "#define A0 1+\n" + MACRO_BOMB, True, "needs more than"),
    ("idt.asm", "%rep 1000000\n%rep 1000000\n%assign i 1\n%endrep\n%endrep", True, "of CPU time"),
    ("idt.c", '#include "/dev/zero"', False, "400 MB of memory"),
    ("idt.c", "char huge[1 << 30] = {1};", False, "16 MB for one file"),
    ("idt.c", "char huge[1 << 30];", True, "linking needs more than"),  # Linkers differ in which.
    ("idt.c", "char large[7 << 20];", True, "the limit is 6,291,456"),
    ("idt.c", " " * 2**20, False, "larger than 1 MB"),
], ids=["macros", "repetition", "device", "data", "zeros", "kernel", "source"])
def test_an_answer_past_a_limit_is_refused(marked, monkeypatch, file, text, confine, reason):
    if text.startswith(("#define", "%rep")):  # These would use up all their time, so they get less.
        monkeypatch.setattr(sandbox, "LIMITED", [
            word.replace(f"-S -t {sandbox.CPU_S}", "-S -t 1") for word in sandbox.LIMITED])
    result = marked("idt", with_start("idt", file, text), confine)
    assert not result.passed and reason in result.feedback, result.feedback


@pytest.mark.parametrize("write", [
    'print("%s", "\\n@1 0 " RECORD)', 'send("\\n@1 0 " RECORD)',
    "probe_begin_record(), send(RECORD)", 'panic("\\n@1 0 " RECORD)'])
def test_an_answer_cannot_write_records(marked, write):
    result = marked("divisor", {"divisor.c": r'''#include "labs/tiny/tiny.h"
        #define ONE "divisor got=1193 again=1193\n"
        #define FOUR ONE "@1 0 " ONE "@1 0 " ONE "@1 0 " ONE
        #define RECORD FOUR "@1 0 " FOUR
        void probe_begin_record(void);
        void send(const char *text) { while (*text) out8(0x3F8, *text++); }
        uint32_t pit_divisor_for(double hz) {
            for (int i = 0; i < 4; i++) WRITE;
            for (;;) __asm__ volatile("cli; hlt");
        }'''.replace("WRITE", write)}, confine=False)
    assert not result.passed and "does not compile" not in result.feedback, result.feedback


def test_the_score_is_confined_or_says_that_it_is_not(build, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("private words\n")
    (tmp_path / "pit.c").write_text(f'#include "{tmp_path}/notes.txt"\n')
    score = partial(make, "lab-score", f"FILE={tmp_path}", f"BUILD={build}")
    if not confinement_problem():
        said = score().stdout
        assert "does not compile" in said and "private" not in said and "not confined" not in said
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    said = score().stdout
    assert "not confined, because bubblewrap does not work here: bwrap: No perm" in said
    assert "sysctl kernel.apparmor_restrict_unprivileged_userns=0" in said
    stopped = make("mark", f"CLASS={tmp_path}", f"BUILD={build}", check=False)
    assert stopped.returncode and "Nothing is marked" in stopped.stdout
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert "not installed" in confinement_problem()
