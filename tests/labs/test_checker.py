"""What the checker does in every lab: printing, broken code, odd files, and the demo."""

from functools import partial

import pytest
from PIL import Image

from tests.boot.support import ROOT, make, start
from tests.boot.test_tiny import sprite_box
from tests.labs.answers import edited, save, whole
from tools.lab.build import Builder
from tools.lab.catalog import LABS
from tools.lab.machine import EXACT_INSTRUCTIONS
from tools.lab.qemu_machine import power_on
from tools.lab.verdict import judge
from tools.records import Report


def test_a_part_that_the_machine_cannot_check_is_named_and_earns_nothing(build, tmp_path):
    lab, builder = LABS["retrace"], Builder(build, tmp_path)
    kernel = builder.kernel(lab, [ROOT / lab.solutions[0]], with_probe=True)
    verdict = judge(lab, partial(power_on, kernel, builder.tool_prefix), {EXACT_INSTRUCTIONS})
    assert not verdict.solved and not verdict.mistake and len(verdict.passed) == 3
    assert "not checked: an edge at any instruction, because" in "".join(verdict.lines())


def test_what_an_answer_prints_is_shown_and_never_taken_for_the_probes_words(judged):
    lines = r'''print("%u %x %s\n", 7, 255, "a"); print("broke rule=left_on\n");'''
    verdict, said = judged("divisor", edited("divisor", "double divisor", lines + "double divisor"))
    assert verdict.solved and verdict.printed[0] == "7 ff a", said


def test_an_error_after_a_byte_order_mark_names_the_students_own_file(judged, tmp_path):
    said = judged("idt", edited("idt") | {"idt.asm": "\ufeffsection .text\r\nmov eax, [\r\n"})[1]
    assert said.startswith(f"{tmp_path}/idt.asm:2: error")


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
