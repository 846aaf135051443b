"""`make doctor`, on small kernels that kernel.asm's switches make."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.doctor.kernels import PICTURED, ROOT, build
from tools.doctor.patient import with_grub

PERIODIC, APIC = "LAPIC=0x20000", "MASKS=0xFFFF APIC_EOI"
RTC = "RTC VECTOR=0x28 MASKS=0xFEFB"

SOUND = [
    ("", "pit", 100), ("MODE=3 BUSY", "pit", 100), ("BIOS_RATE", "pit", 18.2065),
    ("ICW4=3 NO_EOI", "pit", 100), ("MODE=0 SET_AGAIN", "pit", 100), ("HIGH", "pit", 100),
    (f"{PERIODIC} VECTOR=0x30 APIC_EOI FAST_PIT", "lapic", 100),
    (f"LAPIC=0 SET_AGAIN COUNT=50000000 {APIC}", "lapic", 1.25),
    ("LATE_START", "pit", 100), ("WORK=140000", "pit", 100), ("FLOOD", "pit", 100),
    (f"IOAPIC {APIC}", "pit", 100), (f"{PERIODIC} {APIC} LONG", "lapic", 100),
    (f"LAPIC=0 SET_AGAIN {APIC}", "lapic", 100), ("HPET=0x14C", "hpet", 100),
    (f"{RTC} READ_C SLAVE_EOI", "rtc", 128), ("MULTIBOOT2 LONG", "pit", 100),
]
BROKEN = [
    ("MASKS=0xFFFF", "masked", "mask is 0xff"),
    ("POKE=0xFEE00350 VALUE=0x10700", "masked", "LINT0"),
    ("MASK_LATE", "masked", "LINT0 is masked while"),
    (f"IOAPIC PIN=0 {APIC}", "masked", "pin 2"),
    (f"LAPIC=0x30000 {APIC}", "masked", "bit 16"),
    (f"{PERIODIC} {APIC} POKE=0xFEE00080 VALUE=0x20", "masked", "task priority"),
    ("RTC VECTOR=0x28 MASKS=0xFEFF", "masked", "masks the slave"),
    ("HPET=0x148", "masked", "bit 2"),
    ("NO_STI", "interrupts-off", "halted at idle"),
    ("NO_STI BIOS_RATE BUSY", "interrupts-off", "Run `sti`"),
    ("CLI_LATER", "interrupts-off", "`cli`"),
    ("BASE=8 VECTOR=0x20", "vector-clash", "triple fault"),
    ("BASE=8", "vector-clash", "double fault"),
    (f"{PERIODIC} APIC_EOI BASE=8 VECTOR=0x20", "vector-clash", "IRQ0 arrives"),
    ("USER", "bad-gate", "TSS"),
    ("ATTRIBUTES=0x86", "bad-gate", "wrong type"),
    ("ATTRIBUTES=0x0E", "bad-gate", "not present"),
    ("SELECTOR=0x18", "bad-gate", "entry 3 of the GDT"),
    ("GATES=32 LONG", "bad-gate", "the IDT's gate 0x20"),
    ("PADDED", "bad-gate", "packed"),
    ("NO_LIDT", "bad-gate", "`lidt`"),
    ("HIGH HANDLER=0x1234", "bad-gate", "points to 0x1234"),
    ("NO_POP", "bad-return", "`iret` at handler"),
    ("LONG RETURN=iretd", "bad-return", "iretq"),
    ("RETURN=ret", "bad-return", "not in `ret`"),
    ("RETURN=ret STI_IN_LOOP", "bad-return", "8 bytes"),
    ("NO_EOI", "no-eoi", "master 8259"),
    (f"{PERIODIC} MASKS=0xFFFF", "no-eoi", "11-apics"),
    (f"{PERIODIC} VECTOR=0x30 FAST_PIT", "no-eoi", "local APIC"),
    (f"{RTC} READ_C", "no-eoi", "0xa0"),
    (f"{RTC} READ_C SLAVE_EOI NO_EOI", "no-eoi", "holds back the slave"),
    ("MODE=0 FLOOD_FIRST", "fires-once", "mode 0"),
    ("MODE=0", "fires-once", "mode 0"),
    (f"LAPIC=0 {APIC}", "fires-once", "one-shot"),
    (f"{RTC} SLAVE_EOI", "fires-once", "register C"),
    ("WORK=200000", "handler-too-slow", "never runs again"),
    ("MODE=0 SET_AGAIN WORK_AFTER_EOI=200000", "handler-too-slow", "never runs again"),
    ("PRINT=300 WORK=200000", "handler-too-slow", "never runs again"),
    ("NEST WORK_AFTER_EOI=200000", "handler-too-slow", "stack grows"),
    ("DIVISOR=0x9C2E", "wrong-rate", "swapped"),
    ("DIVISOR=11600", "wrong-rate", "102.86 Hz"),
    ("ONE_BYTE", "wrong-rate", "both bytes"),
    ("CRASH", "unknown", "invalid opcode"),
]


def doctor(folder, kernel, *arguments):
    run = subprocess.run([sys.executable, "-m", "tools.doctor", folder, f"--kernel={kernel}",
                          *arguments], cwd=ROOT, capture_output=True, text=True)
    assert "Traceback" not in run.stderr, run.stderr
    if not (folder / "doctor.json").exists():
        assert run.returncode != 0
        return None, run.stderr
    result = json.loads((folder / "doctor.json").read_text())
    assert (run.returncode == 0) == (result["cause"] == "none")
    ElementTree.parse(folder / "timeline.svg")
    return result, " ".join(run.stdout.split())


@pytest.mark.parametrize("switches, timer, hz", SOUND)
def test_a_sound_style_raises_no_alarm(tmp_path, switches, timer, hz):
    result, text = doctor(tmp_path, build(tmp_path, switches), f"--hz={hz}")
    assert (result["cause"], result["timer"]) == ("none", timer), text
    assert result["hz"] == pytest.approx(hz, rel=0.01)


@pytest.mark.parametrize("switches, cause, words", BROKEN)
def test_a_mistake_is_named(tmp_path, switches, cause, words):
    result, text = doctor(tmp_path, build(tmp_path, switches), "--hz=100")
    assert result["cause"] == cause and words in text, text
    if words == "never runs again":  # These handlers are late, but each sends its EOI.
        assert "no EOI" not in (tmp_path / "timeline.svg").read_text()


@pytest.mark.parametrize("as_disk", [False, True])
def test_an_image_gives_symbols_and_stays_unchanged(tmp_path, as_disk):
    image = with_grub(build(tmp_path, "NO_STI"), "multiboot").rename(tmp_path / "my os, 1.img")
    if as_disk:  # GRUB's ISO is a hard disk too. Without its boot record it is only that.
        image.write_bytes(image.read_bytes().replace(b"CD001\x01EL TORITO", b"CD001\x01NO TORITO"))
    before = image.read_bytes()
    result, text = doctor(tmp_path, image)
    assert result["cause"] == "interrupts-off" and "halted at idle" in text, text
    assert ("a disk image" in text) == as_disk and image.read_bytes() == before


def test_a_loader_gets_its_key_and_the_bios_ticks_are_not_the_kernels(tmp_path):
    wait_for_key, print_sign = b"\xb4\x00\xcd\x16", b"\xb8#\x0e\xcd\x10"
    sti_hlt_loop = b"\xfb\xf4\xeb\xfd"
    code = wait_for_key + 2 * print_sign + sti_hlt_loop
    (tmp_path / "boot.img").write_bytes(code.ljust(510, b"\0") + b"\x55\xaa")
    result, text = doctor(tmp_path, tmp_path / "boot.img")
    assert (result["cause"], result["timer"], result["hz"]) == ("unknown", None, None), text
    assert "##" in text.partition("The last rows on the screen:")[2]


def test_a_loader_that_only_asks_for_keys_is_given_up_early(tmp_path):
    wait_for_key, print_sign, again = b"\xb4\x00\xcd\x16", b"\xb8#\x0e\xcd\x10", b"\xeb\xf5"
    code = wait_for_key + print_sign + again
    (tmp_path / "boot.img").write_bytes(code.ljust(510, b"\0") + b"\x55\xaa")
    result, text = doctor(tmp_path, tmp_path / "boot.img")
    assert result["cause"] == "unknown" and "grub.cfg" in text and text.count("#") == 3, text


@pytest.mark.parametrize("content, arguments, words", [
    (b"", [], "no kernel"), (b"int main;\n" * 99, [], "no kernel"),
    (b"\x7fELF\x01", [], "cut short"),
    (b"", ["--hz=fast"], "HZ=fast"), (b"", ["--hz=0"], "HZ=0"),
    (b"", ["--hz=1,000"], "two meanings"),
    (b"", ["--hardware=-nic user"], "no network")])
def test_bad_input_is_refused(tmp_path, content, arguments, words):
    (tmp_path / "file").write_bytes(content)
    (tmp_path / "doctor.json").write_text("{}")
    result, text = doctor(tmp_path, tmp_path / "file", *arguments)
    assert result is None and words in text


def test_make_doctor_writes_the_readmes_picture(tmp_path):
    kernel = build(tmp_path, PICTURED).rename(tmp_path / "it's $(mine).elf")
    for _ in range(2):  # The second run replaces the files of the first.
        run = subprocess.run(["make", "doctor", f"KERNEL={kernel}", f"BUILD={tmp_path}/build"],
                             cwd=ROOT, capture_output=True, text=True)
        assert run.returncode != 0 and "(no-eoi)" in run.stdout, run.stderr

    def words(path):  # The counts and the last time depend on when the host stops the machine.
        texts = [node.text or "" for node in ElementTree.parse(path).iterfind(".//{*}text")]
        return [text for text in texts if not text.startswith("×") and not text.endswith(" ms")]

    assert words(tmp_path / "build/timeline.svg") == words(ROOT / "docs/images/doctor.svg")

    # make will not replace a picture that the user has changed. The old result must still go.
    (tmp_path / "build/timeline.svg").write_text("mine")
    run = subprocess.run(run.args, cwd=ROOT, capture_output=True, text=True)
    assert "in the way" in run.stderr and not (tmp_path / "build/doctor.json").exists()
